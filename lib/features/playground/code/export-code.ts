import { joinChunks } from "@/lib/core/json/chunks";
import { describeTextError, tryParseJson } from "@/lib/core/json/parse-json";
import { getBranch } from "@/lib/core/run/branches";
import type { ContentStore } from "@/lib/core/run/content-store";
import { readBranch, type RunContext } from "@/lib/core/run/read-branch";
import { getToolsChunk, hasDamagedPlaceholder } from "@/lib/core/run/request-chunks";
import { isTurn, type Run } from "@/lib/core/run/run";
import { setupToConfig } from "@/lib/core/run/setup-config";
import type { TurnAnalysis } from "@/lib/core/run/turn-analysis";
import { parseConfig } from "@/lib/core/runtime/config-schema";
import { buildMessagesHeaders, getRequiredBetas } from "@/lib/core/surfaces/messages/messages-headers";
import { fail, ok, type Result } from "@/lib/core/util/result";
import { buildAgentProgram } from "./agent-program";
import type { ExportedCode } from "./code-file";
import type { Destination } from "./destination";
import { writePython } from "./write-python";
import { writeRecipe } from "./write-recipe";
import { writeTypeScript } from "./write-typescript";
import { quoteShellArgument } from "@/lib/core/catalog/mcp/command-options";
import { SURFACE_PATHS, type SurfaceId } from "@/lib/core/surfaces/surface-ids";
import { HEADERS } from "@/lib/core/transport/endpoints";

/** A longer body is awkward to paste, and soon too long for one argument. */
const MAX_INLINE_LENGTH = 16_000;
const BODY_FILE = "request.json";

/** A command that sends `body` byte for byte. */
export function writeCurl(surface: SurfaceId, body: string, affinity: string, destination: Destination): ExportedCode {
  const { keyVariable, urlVariable, defaultUrl, apiKeyHeader } = destination;
  // A terminal would act on a pasted control character, such as a tab or a carriage return.
  const inline = body.length <= MAX_INLINE_LENGTH && !/[^\P{Cc}\n]/u.test(body);
  const headers = [
    "Content-Type: application/json",
    ...Object.entries(destination.headers ?? {}).map(([name, value]) => `${name}: ${value}`),
    `${HEADERS.affinity}: ${affinity}`,
  ];
  const lines = [
    `curl --no-buffer "\${${urlVariable}${defaultUrl ? `:-${defaultUrl}` : ":?"}}${SURFACE_PATHS[surface]}"`,
    `-H "${apiKeyHeader ? "x-api-key:" : "Authorization: Bearer"} $${keyVariable}"`,
    ...headers.map((header) => `-H ${quoteShellArgument(header)}`),
    inline ? `--data-raw ${quoteShellArgument(body)}` : `--data-binary @${BODY_FILE}`,
  ];
  const command = { name: "request.sh", text: `${lines.join(" \\\n  ")}\n` };
  return { files: inline ? [command] : [command, { name: BODY_FILE, text: body }], run: `sh ${command.name}` };
}

const DAMAGED_PLACEHOLDER_MESSAGE =
  "A placeholder in the request is damaged. Undo the edit, or discard the draft, to get it back.";

/** "recipe" is the config and the lines that add it to an existing agent. */
export type Language = "recipe" | "curl" | "typescript" | "python";

export interface ExportCodeOptions {
  language: Language;
  run: Run;
  context: RunContext;
  /** For curl, the index of the turn whose request is sent. */
  position: number;
  destination: Destination;
}

/** Turns rebuilt from a pasted history were never sent in that form, so a program starts after them. */
function findLoopStartIndex(run: Run): number {
  const nodes = getBranch(run);
  const first = nodes.findIndex((node) => !isTurn(node) || node.recorded !== "history");
  return first < 0 ? nodes.length : first;
}

export async function exportCode(
  contentStore: ContentStore,
  options: ExportCodeOptions,
): Promise<Result<ExportedCode>> {
  const { language, run, context, position: turnIndex } = options;
  if (language !== "curl") {
    const config = parseConfig(
      setupToConfig(run.setup, context.search, contentStore.getCatalog(run.setup.catalog).tools),
    );
    if (!config.ok) return config;
    if (language === "recipe") return ok(writeRecipe(config.value));
  }
  const getDestinationFor = (requests: TurnAnalysis[]): Destination => {
    if (run.setup.surface !== "messages") return options.destination;
    const betas = requests.flatMap(({ request }) => getRequiredBetas(tryParseJson(joinChunks(request))));
    return { ...options.destination, headers: buildMessagesHeaders(betas, run.headers) };
  };
  const branch = await readBranch(contentStore, run, context, false);
  const last = branch.keys.length - 1;
  const isDamagedDraft = ({ request, read, sent }: TurnAnalysis): boolean =>
    !sent && hasDamagedPlaceholder(request, read?.analysis.body);
  if (language === "curl") {
    const step = await branch.getStep(turnIndex);
    if (isDamagedDraft(step)) return fail(DAMAGED_PLACEHOLDER_MESSAGE);
    return ok(writeCurl(run.setup.surface, joinChunks(step.request), run.id, getDestinationFor([step])));
  }

  const from = Math.min(findLoopStartIndex(run), last);
  const [start, latest] = [await branch.getStep(from), await branch.getStep(last)];
  if (isDamagedDraft(start) || isDamagedDraft(latest)) return fail(DAMAGED_PLACEHOLDER_MESSAGE);
  const failWithCause = (cause: string): Result<never> =>
    fail(`A program starts from turn ${from + 1}'s request, so fix that first. ${cause}.`);
  if (!start.read) return failWithCause(start.invalid ? describeTextError(start.invalid) : "It is not JSON");
  const [unreadable] = start.read.analysis.view.unreadable;
  if (unreadable) return failWithCause(`In it, ${unreadable.message}`);
  // Only a readable request has a reply to continue from, so the second-to-last request is always readable.
  const latestReadable = latest.read?.analysis.view.unreadable.length === 0 ? latest : await branch.getStep(last - 1);
  const program = buildAgentProgram(
    start.read.analysis,
    latestReadable.read ?? start.read,
    getToolsChunk(latestReadable.request),
    run.setup,
    context.search,
  );
  const writeProgram = language === "python" ? writePython : writeTypeScript;
  return ok(writeProgram(program, getDestinationFor([start, latestReadable])));
}
