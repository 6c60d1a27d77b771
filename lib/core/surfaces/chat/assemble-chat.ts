import { tryParseJson } from "@/lib/core/json/parse-json";
import {
  asArray,
  asNumber,
  asObject,
  asString,
  isObject,
  setKey,
  type JsonObject,
  type JsonValue,
} from "@/lib/core/json/value";
import { toArgumentsText } from "@/lib/core/surfaces/read-fields";

interface PartialCall {
  id: string;
  name: string;
  arguments: string;
  /** Its other members, such as the signature in `extra_content`, which must be sent back to the endpoint. */
  rest: JsonObject;
}

const CALL_FIELDS = ["index", "id", "function", "custom"];
const TEXT_FIELDS = ["content", "reasoning_content", "reasoning", "refusal"];

/** Some servers give every call the same index, and others repeat a call's name in each of its deltas. */
function startsNewCall(call: PartialCall, callDelta: PartialCall): boolean {
  if (callDelta.name === "" || call.name === "") return false;
  if (callDelta.name !== call.name) return true;
  const looksLikeStart = callDelta.id !== call.id || callDelta.arguments.trimStart().startsWith("{");
  return (
    looksLikeStart && (callDelta.id !== "" || callDelta.arguments !== "") && isObject(tryParseJson(call.arguments))
  );
}

const DETAIL_TEXT_FIELDS = ["text", "summary", "signature"];

/**
 * Deltas with the same type and index form one entry of `reasoning_details`. An encrypted entry arrives in one delta.
 */
function addDetail(details: JsonObject[], detailDelta: JsonObject): void {
  const last = details.at(-1);
  if (!last || last.type !== detailDelta.type || last.index !== detailDelta.index || detailDelta.data)
    details.push({ ...detailDelta });
  else
    for (const [key, value] of Object.entries(detailDelta)) {
      const joined =
        DETAIL_TEXT_FIELDS.includes(key) && asString(value) ? (asString(last[key]) ?? "") + asString(value) : undefined;
      setKey(last, key, joined ?? last[key] ?? value ?? null);
    }
}

export function assembleChat(chunks: JsonObject[]): JsonObject {
  const message: JsonObject = { role: "assistant", content: null };
  const calls: PartialCall[] = [];
  const details: JsonObject[] = [];
  const openCalls = new Map<number | string, PartialCall>();
  let currentKey: number | string = 0;
  let finishReason: JsonValue = null;

  for (const chunk of chunks) {
    const choice = asArray(chunk.choices)
      .filter(isObject)
      .find(({ index }) => (asNumber(index) ?? 0) === 0);
    const delta = asObject(choice?.delta) ?? {};
    finishReason = choice?.finish_reason ?? finishReason;
    for (const field of TEXT_FIELDS) {
      const fragment = asString(delta[field]);
      if (fragment) message[field] = (asString(message[field]) ?? "") + fragment;
    }
    for (const detailDelta of asArray(delta.reasoning_details).filter(isObject)) addDetail(details, detailDelta);
    if (delta.extra_content) message.extra_content = delta.extra_content;
    if (asArray(delta.annotations).length > 0)
      message.annotations = [...asArray(message.annotations), ...asArray(delta.annotations)];
    for (const fragment of asArray(delta.tool_calls).filter(isObject)) {
      // Some servers send no index; there a new id starts a new call.
      currentKey = asNumber(fragment.index) ?? (asString(fragment.id) || currentKey);
      const target = asObject(fragment.function ?? fragment.custom);
      const rest = Object.entries(fragment).filter(([key, value]) => value && !CALL_FIELDS.includes(key));
      const callDelta = {
        id: asString(fragment.id) ?? "",
        name: asString(target?.name) ?? "",
        arguments: toArgumentsText(target?.arguments ?? target?.input ?? undefined),
        rest: Object.fromEntries(rest),
      };
      const call = openCalls.get(currentKey);
      if (!call || startsNewCall(call, callDelta)) {
        calls.push(callDelta);
        openCalls.set(currentKey, callDelta);
      } else {
        call.id ||= callDelta.id;
        call.name ||= callDelta.name;
        call.arguments += callDelta.arguments;
        call.rest = { ...call.rest, ...callDelta.rest };
      }
    }
  }
  if (details.length > 0) message.reasoning_details = details;
  if (calls.length > 0) {
    message.tool_calls = calls.map(({ id, name, arguments: input, rest }) =>
      rest.type === "custom"
        ? { id, ...rest, custom: { name, input } }
        : { id, type: "function", function: { name, arguments: input }, ...rest },
    );
  }
  const getLastValue = (key: string): JsonValue | undefined => chunks.findLast((chunk) => chunk[key])?.[key];
  return {
    id: getLastValue("id"),
    object: "chat.completion",
    created: getLastValue("created"),
    model: getLastValue("model"),
    choices: [{ index: 0, message, finish_reason: finishReason }],
    // Usage is cumulative, so the last value is the total.
    usage: getLastValue("usage"),
    error: getLastValue("error"),
  };
}
