import { tryParseJson } from "@/lib/core/json/parse-json";
import { asObject, asString } from "@/lib/core/json/value";
import { createGrouper } from "@/lib/core/traffic/conversations";
import { readFullText, readTextChunks } from "@/lib/core/traffic/log-file";
import type { RecordedExchange } from "@/lib/core/traffic/recording-format";
import { getErrorMessage } from "@/lib/core/util/result";
import type { DirectoryFormat } from "./log-format";

interface BodyFile {
  name: string;
  /** `name` without its suffix. */
  stem: string;
  /** Its index in modification order. */
  index: number;
  model?: string;
  /** Holds only this file's body. */
  exchange: RecordedExchange;
}

interface RequestFile extends BodyFile {
  /** The name of the response to the request that this one continues. */
  previousRequestId?: string;
  parent?: RequestFile;
  response?: BodyFile;
}

const SUFFIX_PATTERN = /[._-](request|response)\.json$/i;

/** Sets each request's `parent`. Copying a directory loses its order, so shorter histories are grouped first. */
function linkParents(requests: RequestFile[]): void {
  const { addExchange } = createGrouper();
  const byExchange = new Map(requests.map((request) => [request.exchange, request]));
  for (const request of requests.toSorted((a, b) => a.exchange.request.length - b.exchange.request.length)) {
    const parent = addExchange(request.exchange).parent;
    request.parent = parent && byExchange.get(parent.exchange);
  }
}

/** Pairs by file name, then by `cc_prev_req`, then by order where that is unambiguous. Returns the unpaired responses. */
function pairResponses(requests: RequestFile[], responses: BodyFile[]): BodyFile[] {
  const unpaired = new Map(responses.map((response) => [response.stem, response]));
  function pairResponse(request: RequestFile | undefined, stem: string): void {
    if (!request || request.response) return;
    request.response = unpaired.get(stem);
    unpaired.delete(stem);
  }
  for (const request of requests) pairResponse(request, request.stem);
  for (const { parent, stem, previousRequestId } of requests)
    if (previousRequestId) pairResponse(parent, stem.replace(/[^/\\]*$/, previousRequestId));
  // No request names the last response of a conversation.
  for (const { stem, index, model } of [...unpaired.values()]) {
    const candidates = requests.filter(
      (request) => !request.response && request.model && model?.startsWith(request.model),
    );
    const previousIndex = responses.findLast((response) => response.index < index)?.index ?? -1;
    const inFlight = candidates.filter((request) => request.index > previousIndex && request.index < index);
    pairResponse([inFlight, candidates].find(({ length }) => length === 1)?.[0], stem);
  }
  return [...unpaired.values()];
}

/**
 * A file for each body: `NAME.request.json` with `NAME.response.json`, or, as Claude Code's OTEL_LOG_RAW_API_BODIES
 * writes them, `UUID.request.json` with `REQUEST_ID.response.json`.
 */
export const rawBodiesFormat: DirectoryFormat = {
  matches: (fileName) => SUFFIX_PATTERN.test(fileName),
  async read(files, sink) {
    const [requests, responses]: [RequestFile[], BodyFile[]] = [[], []];
    for (const [index, file] of files.entries()) {
      const { name } = file;
      try {
        const text = await readFullText(readTextChunks(file));
        const body = asObject(tryParseJson(text));
        const bodyFile = { name, stem: name.replace(SUFFIX_PATTERN, ""), index, model: asString(body?.model) };
        if (/response\.json$/i.test(name)) {
          const exchange = sink.convertExchange({ url: "", headers: {}, request: "", response: text });
          responses.push({ ...bodyFile, exchange });
          continue;
        }
        if (!body) throw new Error("It is not a JSON object.");
        const user = asObject(tryParseJson(asString(asObject(body.metadata)?.user_id) ?? ""));
        const sessionId = asString(user?.session_id);
        const exchange = sink.convertExchange({
          url: "",
          headers: sessionId ? { "session-id": sessionId } : {},
          request: text,
        });
        const previousRequestId = /cc_prev_req=([\w-]+)/.exec(JSON.stringify(body.system ?? ""))?.[1];
        requests.push({ ...bodyFile, exchange, previousRequestId });
      } catch (error) {
        sink.reportOmission({
          kind: "unreadable-file",
          count: 1,
          file: name,
          reason: getErrorMessage(error),
          incomplete: true,
        });
      }
    }
    linkParents(requests);
    const unpaired = pairResponses(requests, responses);
    const incomplete = unpaired.length > requests.filter(({ response }) => !response).length;
    for (const { name } of unpaired)
      sink.reportOmission({ kind: "unpaired-response", count: 1, location: name, incomplete });

    const added = new Set<RequestFile>();
    for (const request of requests) {
      const ancestors: RequestFile[] = [];
      for (let each: RequestFile | undefined = request; each && !added.has(each); each = each.parent) {
        added.add(each);
        ancestors.push(each);
      }
      for (const { exchange, response: reply } of ancestors.reverse()) {
        const { status, streamed, response } = reply?.exchange ?? exchange;
        sink.addExchange({ ...exchange, status, streamed, response });
      }
    }
  },
};
