import { tryParseJson } from "@/lib/core/json/parse-json";
import { getTextAtPath } from "@/lib/core/json/scan";
import { getValueAtPath, type JsonPath, type JsonValue } from "@/lib/core/json/value";
import type { Prompt } from "@/lib/core/prompt/build-prompt";
import type { Counter } from "@/lib/core/prompt/counter";
import { getPrompt } from "@/lib/core/prompt/request-analysis";
import type { Branch } from "@/lib/core/run/read-branch";
import { getToolsChunk } from "@/lib/core/run/request-chunks";
import type { RunView, StepTokens, StepView } from "@/lib/core/run/run-view";
import type { AnalyzedRequest, SentTurn } from "@/lib/core/run/turn-analysis";
import type { Focus, Slide } from "./presentation";

/** A request that is valid JSON, with its reconstructed prompt. */
export interface SlideRequest extends AnalyzedRequest {
  tokens: StepTokens;
  prompt: Prompt;
  counter: Counter;
  /** Returns the request's value at `path`, including paths inside `tools`. */
  getRequestValue(path: JsonPath): JsonValue | undefined;
}

/**
 * One request of the branch, with its reply if it was sent. Its size grows with the conversation, so it is never
 * cached.
 */
export interface SlideTurn {
  /** One-based, as on the screen. */
  number: number;
  step: StepView;
  sent?: SentTurn;
  request?: SlideRequest;
  previous?: SlideTurn;
}

export async function readSlideTurn(branch: Branch, { steps }: RunView, turnIndex: number): Promise<SlideTurn> {
  const step = steps[turnIndex] as StepView;
  const { request, read, counter, sent } = await branch.getStep(turnIndex);
  const slideTurn = { number: turnIndex + 1, step, sent };
  if (!read || !counter || !step.tokens) return slideTurn;
  const getRequestValue = (path: JsonPath): JsonValue | undefined => {
    const tools = path[0] === "tools" && getToolsChunk(request);
    return tools
      ? tryParseJson(getTextAtPath(tools.text, path.slice(1)) ?? "")
      : getValueAtPath(read.analysis.body, path);
  };
  const prompt = getPrompt(read.analysis, counter);
  return { ...slideTurn, request: { ...read, tokens: step.tokens, prompt, counter, getRequestValue } };
}

/** A slide's text and JSON excerpt. Its diagram and token count are derived from its request. */
export interface SlideContent extends Pick<Slide, "title" | "sentence" | "isProblem" | "excerpt"> {
  focus?: Focus;
}
