import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";

const encodeVarint = (value) => (value < 128 ? [value] : [(value & 127) | 128, ...encodeVarint(value >> 7)]);

/** Encodes protobuf fields, given as pairs of a field number and an integer, a string or bytes. */
function encodeMessage(...fields) {
  return Buffer.concat(
    fields.map(([fieldNumber, value]) => {
      if (typeof value === "number") return Buffer.from([fieldNumber << 3, ...encodeVarint(value)]);
      const bytes = Buffer.from(value);
      return Buffer.concat([Buffer.from([(fieldNumber << 3) | 2, ...encodeVarint(bytes.length)]), bytes]);
    }),
  );
}

const [FLOAT, INT64] = [1, 7];
const encodeValueInfo = (name, type) => encodeMessage([1, name], [2, encodeMessage([1, encodeMessage([1, type])])]);

/**
 * Writes an ONNX model with one Gather node, and its tokenizer. The words of each of `synonymGroups` share one
 * dimension, and any other word has the zero vector.
 */
export function writeTinyModel(directory, synonymGroups) {
  const words = ["[UNK]", ...synonymGroups.flat()];
  const weights = Float32Array.from(
    words.flatMap((word) => synonymGroups.map((group) => Number(group.includes(word)))),
  );
  const graph = encodeMessage(
    [1, encodeMessage([1, "weights"], [1, "input_ids"], [2, "last_hidden_state"], [4, "Gather"])],
    [2, "tiny"],
    [5, encodeMessage([1, words.length], [1, synonymGroups.length], [2, FLOAT], [8, "weights"], [9, weights.buffer])],
    [11, encodeValueInfo("input_ids", INT64)],
    [12, encodeValueInfo("last_hidden_state", FLOAT)],
  );
  const tokenizer = {
    added_tokens: [],
    normalizer: { type: "Lowercase" },
    pre_tokenizer: { type: "BertPreTokenizer" },
    post_processor: null,
    decoder: null,
    model: {
      type: "WordPiece",
      unk_token: "[UNK]",
      continuing_subword_prefix: "##",
      vocab: Object.fromEntries(words.map((word, id) => [word, id])),
    },
  };
  mkdirSync(join(directory, "onnx"), { recursive: true });
  writeFileSync(
    join(directory, "onnx/model_quantized.onnx"),
    encodeMessage([1, 8], [7, graph], [8, encodeMessage([2, 13])]),
  );
  writeFileSync(join(directory, "tokenizer.json"), JSON.stringify(tokenizer));
  writeFileSync(join(directory, "tokenizer_config.json"), "{}");
  return directory;
}
