import { buildPrompt } from "@/lib/core/prompt/build-prompt";
import type { Counter } from "@/lib/core/prompt/counter";
import { buildEveryToolView } from "@/lib/core/prompt/every-tool-view";
import { getProvider, getQuirks } from "@/lib/core/providers/providers";
import { computeBaselineKey } from "@/lib/core/run/count-step";
import type { Baseline } from "@/lib/core/run/run";
import type { Setup } from "@/lib/core/run/setup";
import type { TurnAnalysis } from "@/lib/core/run/turn-analysis";
import type { ConversationItem } from "@/lib/core/surfaces/request-view";
import { buildInitialRequest, joinToolEntries, writeToolEntry } from "@/lib/core/surfaces/write-request";
import { SURFACES, withQuirks } from "@/lib/core/surfaces/surfaces";
import { fail, ok, type Result } from "@/lib/core/util/result";

/** Only the prompt token count matters. This is the minimum that every provider accepts. */
const OUTPUT_CAP = 16;

export type BaselineRequest = Pick<Baseline, "sent" | "estimate"> & {
  body: string;
  /** Whether it is for the provider's counting endpoint. */
  count: boolean;
};

/**
 * Builds the first request with every tool up front. `allowCountEndpoint` permits the provider's free token-counting
 * endpoint.
 */
export function buildBaselineRequest(
  { read, target }: TurnAnalysis,
  setup: Setup,
  counter: Counter,
  allowCountEndpoint = false,
): Result<BaselineRequest> {
  if (!read) return fail("The first request is not JSON, so there is no baseline to measure.");
  const view = buildEveryToolView(read.analysis, read.scope.withheld);

  const joinItemTexts = (kind: "system" | "user"): string =>
    view.items.flatMap((item) => (item.kind === kind ? item.text : [])).join("\n\n");
  const [system, prompt] = [joinItemTexts("system"), joinItemTexts("user") || "Hello."];
  const count = allowCountEndpoint && getProvider(target.provider).countsOn === setup.surface;
  const requestOptions = {
    model: target.model,
    system,
    prompt,
    effort: view.effort,
    outputCap: count ? undefined : OUTPUT_CAP,
  };
  const tools = view.tools.map((tool) =>
    writeToolEntry(withQuirks(SURFACES[setup.surface], getQuirks(target.model)).declareTool(tool, false)),
  );
  // Nothing will read this prompt from the cache, so it is not worth writing there.
  const quirks = { ...getQuirks(target.model), marksCache: false };
  const body = buildInitialRequest(
    setup.surface,
    { ...requestOptions, stream: false, searches: false, quirks },
    joinToolEntries(tools),
  );

  const items: ConversationItem[] = [
    { kind: "system", text: system, path: [] },
    { kind: "user", text: prompt, path: [] },
  ];
  const { blocks, total } = buildPrompt({ ...view, items }, counter, target);
  return ok({ body, count, sent: computeBaselineKey(view, blocks), estimate: total });
}
