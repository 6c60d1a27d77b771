import { getAllRuns, getCatalogIds, type PlaygroundDocument } from "@/lib/core/document/playground";
import type { ContentStore } from "@/lib/core/run/content-store";
import { MASK_PATTERN } from "@/lib/core/traffic/mask-secrets";
import { formatPlural } from "@/lib/core/util/numbers";
import { listToolEntries, type RunTexts } from "./collect-texts";
import { getPathKeys, listJsonLeaves } from "./json-leaves";

/** One category of a playground's content, with the texts that a recipient can read. */
export interface ContentSection {
  label: string;
  texts: string[];
  /** Whether the section is expanded by default, because its texts are the most likely to be private. */
  open?: boolean;
}

/** Fields that hold ids, times and references to texts, and those that have their own section. */
const OMITTED_SETTING = /^(texts|request|id|parentId|runId|leaf|catalog|at|text|system|prompt|followUp|query)$/;
const URL_PATTERN = new RegExp(String.raw`\b[a-z][a-z\d+]{1,20}://(?:${MASK_PATTERN.source}|[^\s"'<>\\])+`, "g");

/** Lists each field of the document outside its requests and replies, so that a new field needs no code here. */
function listSettings(playground: PlaygroundDocument): string[] {
  const json = JSON.stringify(playground, (key, value: unknown) => (OMITTED_SETTING.test(key) ? undefined : value));
  return listJsonLeaves(json).map((leaf) => `${getPathKeys(leaf.path).slice(-2).join(".")}: ${leaf.json}`);
}

/** Adds each of `setupTexts` that no request's text contains. */
function withSetupTexts(requestTexts: Set<string>, setupTexts: string[]): string[] {
  const texts = [...requestTexts];
  return [...setupTexts.filter((setupText) => !texts.some((text) => text.includes(setupText.trim()))), ...texts];
}

const getDistinctNonEmpty = (texts: Iterable<string>): string[] =>
  [...new Set(texts)].filter((text) => text.trim() !== "");

function createCountedSection(noun: string, all: Iterable<string>): [number, ContentSection] {
  const texts = getDistinctNonEmpty(all);
  const label = texts.length === 1 ? `The ${noun}` : formatPlural(texts.length, noun);
  return [texts.length, { label, texts, open: true }];
}

function createSection(count: number | boolean, label: string, texts: Iterable<string> = []): [number, ContentSection] {
  return [Number(count), { label, texts: getDistinctNonEmpty(texts) }];
}

/** Lists, by category, what a recipient of `playground` can read. */
export function listContents(
  contentStore: ContentStore,
  playground: PlaygroundDocument,
  runTexts: RunTexts,
): ContentSection[] {
  const { title, runs, results, queries, comparisons = [], costing } = playground;
  const catalogs = [...getCatalogIds(playground)];
  const setups = getAllRuns(playground).map(({ setup }) => setup);
  const sent = runs.filter(({ turns }) => turns.length > 0);
  const turns = sent.flatMap((run) => run.turns).length;
  const drafts = runs.flatMap((run) => run.drafts).length;
  const endpoints = new Set(getAllRuns(playground).flatMap((run) => run.turns.map(({ endpoint }) => endpoint)));
  const systems = withSetupTexts(
    runTexts.systems,
    setups.map(({ system }) => system),
  );
  const prompts = withSetupTexts(runTexts.prompts, [
    ...setups.map(({ prompt }) => prompt),
    ...runs.map(({ followUp }) => followUp),
  ]);
  const { attachments, fields, replies } = runTexts;
  const toolResults = withSetupTexts(
    runTexts.results,
    results.map(({ text }) => text),
  );
  const urls = [systems, prompts, toolResults, attachments, fields, replies].flatMap((texts) =>
    [...texts].flatMap((text) => (text.includes("://") && text.match(URL_PATTERN)) || []),
  );

  return [
    createSection(true, `The title, “${title}”, and the settings`, listSettings(playground)),
    createSection(
      true,
      `Every tool's name, description, schema and search hints${catalogs.length > 1 ? `, in ${catalogs.length} catalogs` : ""}`,
      [...catalogs.flatMap((id) => listToolEntries(contentStore.getChunk(id).text)), ...runTexts.tools],
    ),
    createCountedSection("system prompt", systems),
    createCountedSection("prompt", prompts),
    createSection(
      turns,
      `${formatPlural(turns, "turn")} in ${formatPlural(sent.length, "run")}: requests, replies, reasoning and tool results`,
    ),
    createSection(drafts, formatPlural(drafts, "unsent draft")),
    createCountedSection("tool result", toolResults),
    createCountedSection("attachment", attachments),
    createCountedSection("URL", urls),
    createSection(getDistinctNonEmpty(replies).length, "What the model wrote", replies),
    createSection(fields.size, "The other fields of requests and replies", fields),
    createSection(
      comparisons.length,
      `${formatPlural(comparisons.length, "comparison")}, with prompts, requests and replies`,
      comparisons.flatMap(({ prompts }) => prompts.map(({ query }) => query)),
    ),
    createSection(
      endpoints.size,
      `Each turn's time, request id, rate limits and endpoint name (${[...endpoints].join(", ")})`,
    ),
    createSection(
      queries.length,
      formatPlural(queries.length, "saved query", "saved queries"),
      queries.map(({ query }) => query),
    ),
    createSection(costing !== undefined, "Your prices, rate limits and assumptions"),
    createSection(costing?.callCounts !== undefined, "How often each tool is called, from your file"),
  ].flatMap(([count, content]) => (count ? content : []));
}
