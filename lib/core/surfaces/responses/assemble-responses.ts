import { asArray, asNumber, asObject, asString, type JsonObject } from "@/lib/core/json/value";
import { getContentText } from "@/lib/core/surfaces/read-fields";

const FINAL_EVENT_TYPE = /^response\.(completed|incomplete|failed)$/;

/** For each delta event, the list that it extends and the type of that list's part. */
const TEXT_DELTAS = new Map<unknown, [list: string, part: string]>([
  ["response.output_text.delta", ["content", "output_text"]],
  ["response.reasoning_text.delta", ["content", "reasoning_text"]],
  ["response.reasoning_summary_text.delta", ["summary", "summary_text"]],
]);

export function assembleResponses(events: JsonObject[]): JsonObject {
  let response: JsonObject = { status: "in_progress" };
  const items = new Map<number | undefined, JsonObject>();

  for (const event of events) {
    const index = asNumber(event.output_index);
    const [item, delta, target] = [items.get(index), asString(event.delta) ?? "", TEXT_DELTAS.get(event.type)];
    const responseSnapshot = asObject(event.response);
    if (responseSnapshot) {
      const finalStatus = FINAL_EVENT_TYPE.exec(asString(event.type) ?? "")?.[1];
      response = { ...responseSnapshot, status: finalStatus ?? "in_progress" };
    } else if (event.type === "error" || event.error) response.error = event.error ?? { message: event.message };
    // The done event replaces the item, since a call's id can change between added and done.
    else if (asObject(event.item)) items.set(index, { ...asObject(event.item) });
    else if (item && target) item[target[0]] = [{ type: target[1], text: getContentText(item[target[0]]) + delta }];
    else if (item && event.type === "response.function_call_arguments.delta") {
      item.arguments = (asString(item.arguments) ?? "") + delta;
    }
  }
  const finished = response.status !== "in_progress" && asArray(response.output).length > 0;
  return finished ? response : { ...response, output: [...items.values()] };
}
