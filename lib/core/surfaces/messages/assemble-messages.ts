import { tryParseJson } from "@/lib/core/json/parse-json";
import { asArray, asNumber, asObject, asString, type JsonObject } from "@/lib/core/json/value";

export function assembleMessages(events: JsonObject[]): JsonObject {
  let message: JsonObject = { stop_reason: null };
  const blocks = new Map<number | undefined, { block: JsonObject; input: string }>();

  for (const event of events) {
    const delta = asObject(event.delta) ?? {};
    const partialBlock = blocks.get(asNumber(event.index));
    if (event.error) message.error = event.error;
    else if (event.type === "message_start") message = { ...asObject(event.message), stop_reason: null };
    else if (event.type === "content_block_start") {
      blocks.set(asNumber(event.index), { block: { ...asObject(event.content_block) }, input: "" });
    } else if (event.type === "content_block_delta" && partialBlock) {
      partialBlock.input += asString(delta.partial_json) ?? "";
      if (delta.citation) partialBlock.block.citations = [...asArray(partialBlock.block.citations), delta.citation];
      // The last two fields belong to compaction blocks.
      for (const field of ["text", "thinking", "signature", "content", "encrypted_content"]) {
        const fragment = asString(delta[field]);
        if (fragment) partialBlock.block[field] = (asString(partialBlock.block[field]) ?? "") + fragment;
      }
    } else if (event.type === "message_delta") {
      // The final counts are here, but a null among them does not erase what message_start gave.
      const counts = Object.entries(asObject(event.usage) ?? {}).filter(([, count]) => count !== null);
      message = { ...message, ...delta, usage: { ...asObject(message.usage), ...Object.fromEntries(counts) } };
    }
  }
  const content = Array.from(blocks.values(), ({ block, input }) =>
    input.trim() === "" ? block : { ...block, input: tryParseJson(input) ?? input },
  );
  return { ...message, content };
}
