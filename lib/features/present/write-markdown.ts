import { formatCount, formatPlural } from "@/lib/core/util/numbers";
import { truncateLine, type Phrase, type Sentence } from "@/lib/core/util/sentence";
import type { DecisionSheet, SheetSection } from "@/lib/features/decide/decision-sheet";
import type { Presentation, PresentationSummary, Slide, SlideTokenCount } from "./presentation";

// User text appears only in code spans and fences. Escaping would not stop an issue tracker from linking @names and
// URLs.

function createFence(text: string, minLength: number): string {
  return "`".repeat(Math.max(minLength, ...Array.from(text.matchAll(/`+/g), ([run]) => run.length + 1)));
}

function writeCodeSpan(text: string, maxLength = 200): string {
  const line = truncateLine(text, maxLength) || " ";
  const [fence, padding] = [createFence(line, 1), line.includes("`") ? " " : ""];
  return fence + padding + line + padding + fence;
}

function writePhrase({ kind, text }: Phrase): string {
  if (kind === "plain") return text;
  if (kind === "message") return writeCodeSpan(text, text.length);
  return kind === "name" ? writeCodeSpan(text) : `“${writeCodeSpan(text)}”`;
}

const writeSentence = (sentence: Sentence): string => sentence.map(writePhrase).join("");

function writeCount({ label, model, prompt, source, cached, everyTool }: SlideTokenCount): string {
  const details = cached ? `${source}, ${formatCount(cached)} cached` : source;
  const against = everyTool === undefined ? "" : `, against ${formatCount(everyTool)} with every tool (estimated)`;
  return `${label}${model === undefined ? "" : `, to ${writeCodeSpan(model)}`}: ${formatPlural(prompt, "prompt token")} (${details})${against}.`;
}

function writeSlide({ title, sentence, excerpt, count }: Slide, slideIndex: number, slides: Slide[]): string[] {
  const json = excerpt.lines.map(({ text }) => text).join("\n");
  const fence = createFence(json, 3);
  const counted = count && count.label !== slides[slideIndex - 1]?.count?.label ? [writeCount(count)] : [];
  const excerptBlocks = json === "" ? [] : [`${excerpt.caption}:`, `${fence}jsonc\n${json}\n${fence}`];
  return [`### ${slideIndex + 1}. ${title}`, writeSentence(sentence), ...excerptBlocks, ...counted];
}

function writeTable([heading = [], ...rows]: (string | undefined)[][]): string {
  return [heading, heading.map((_, index) => (index > 0 ? "--:" : "---")), ...rows]
    .map((row) => `| ${row.slice(0, heading.length).join(" | ")} |`)
    .join("\n");
}

function writeSection({ heading, terms = [], table, lines }: SheetSection): string[] {
  const escapeCell = (text: string): string => text.replaceAll("|", "\\|");
  const rows = table?.rows.map(({ name, note, cells }) => [escapeCell(`${writeSentence(name)}: ${note}`), ...cells]);
  return [
    `### ${heading}`,
    ...terms.map(([term, definition]) => `**${term}:** ${writeSentence(definition)}`),
    ...(table && rows ? [writeTable([table.columns, ...rows])] : []),
    ...lines.map(writeSentence),
  ];
}

export function writeDecision(title: string, { lead, rest, notes, background, sections }: DecisionSheet): string {
  const blocks = [
    `## Should we defer the tools of ${writeCodeSpan(title)}?`,
    [`**${lead}**`, rest, ...notes].join(" "),
    writeSentence(background),
    ...Object.values(sections).flatMap(writeSection),
    "Made with Deferlab.",
  ];
  return `${blocks.join("\n\n")}\n`;
}

function writeTotals({ headline, rows, sources }: PresentationSummary): string[] {
  const compares = rows.some(({ everyTool }) => everyTool);
  const heading = ["", "This run", ...(compares ? ["Every tool sent", "Change"] : [])];
  const cells = rows.map(({ label, run, everyTool, change }) => [label, run.text, everyTool?.text, change?.text]);
  return [
    `**${headline.lead}** ${headline.rest}.`,
    ...(rows.length > 0 ? [writeTable([heading, ...cells]), writeSentence(sources)] : []),
  ];
}

/** A run for an issue: the totals first, then each slide's sentence and JSON. */
export function writeMarkdown(title: string, presentation: Presentation): string {
  const { model, surface, origin, userPrompt, summary, slides } = presentation;
  const blocks = [
    `## Deferred tool loading: ${writeCodeSpan(title)}`,
    `${writeCodeSpan(model)} on ${surface}. ${origin}.`,
    ...(userPrompt ? [`Asked: “${writeCodeSpan(userPrompt)}”`] : []),
    ...writeTotals(summary),
    ...slides.flatMap(writeSlide),
    "Made with Deferlab. The JSON is abridged.",
  ];
  return `${blocks.join("\n\n")}\n`;
}
