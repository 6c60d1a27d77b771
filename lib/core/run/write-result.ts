import { METHODS } from "@/lib/core/methods/methods";
import { findResult } from "@/lib/core/surfaces/pair-calls";
import { hashText } from "@/lib/core/util/ids";
import { editRequest } from "./edit-request";
import { loadReplyHandlers } from "./lazy-modules";
import type { Branch } from "./read-branch";
import type { EncodedRequest } from "./run";

/** A result that the user did not write: the tool's output or, without `returned`, the sample. */
export interface ExternalResult {
  /** The call's index in its reply. */
  index: number;
  returned?: string;
}

/** The request at `turnIndex` with one call's result replaced, and that result's source. */
export async function writeResult(branch: Branch, turnIndex: number, input: ExternalResult): Promise<EncodedRequest> {
  const { index, returned } = input;
  const [{ sent, read }, step] = [await branch.getStep(turnIndex - 1), await branch.getStep(turnIndex)];
  const call = sent?.reply.calls[index];
  if (!sent || !read || !call || !findResult(step.read?.analysis.view, call)) {
    throw new Error("The next request has no place for this call's result. Fix the request, or discard its draft.");
  }
  const method = METHODS[branch.run.setup.method];
  const { answerToolCall } = await loadReplyHandlers();
  const samples = sent.reply.calls.map((each) => answerToolCall(each, sent.reply, read, []));
  const text = returned ?? samples[index]?.text ?? "";
  const written = branch.encodeRequest(turnIndex, editRequest(step, method, { kind: "result", call, text }));
  const sources = samples.map(({ source }, callIndex) => written.results?.[callIndex] ?? source);
  sources[index] = { from: returned === undefined ? "sample" : "tool", hash: hashText(text) };
  return { ...written, results: sources };
}
