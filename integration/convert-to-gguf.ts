// conda-forge's llama.cpp has no converter, and the upstream one needs PyTorch. This handles only SmolLM2's checkpoints:
// the Llama architecture, BF16 weights and a BPE tokenizer. Format: github.com/ggml-org/ggml/blob/master/docs/gguf.md

const ALIGNMENT = 32;
const VALUE_TYPES = { uint32: 4, int32: 5, float32: 6, string: 8, array: 9 };
const TENSOR_TYPES = { float32: 0, bfloat16: 30 };
const TOKEN_TYPES = { normal: 1, control: 3 };
const TENSOR_NAMES = [
  ["model.embed_tokens", "token_embd"],
  ["model.norm", "output_norm"],
  ["model.layers", "blk"],
  ["input_layernorm", "attn_norm"],
  ["post_attention_layernorm", "ffn_norm"],
  ["self_attn.o_proj", "attn_output"],
  [/self_attn\.(\w)_proj/, "attn_$1"],
  [/mlp\.(\w+)_proj/, "ffn_$1"],
] as const;

const encodeUint32 = (value: number): Buffer => Buffer.from(Uint32Array.of(value).buffer);
const encodeUint64 = (value: number): Buffer => Buffer.from(BigUint64Array.of(BigInt(value)).buffer);
const encodeString = (text: string): Buffer =>
  Buffer.concat([encodeUint64(Buffer.byteLength(text)), Buffer.from(text)]);
const createPadding = (length: number): Buffer => Buffer.alloc(-length & (ALIGNMENT - 1));

type MetadataValue = string | number | Float32Array | string[] | number[];

function encodeValue(value: MetadataValue): Buffer[] {
  if (typeof value === "string") return [encodeUint32(VALUE_TYPES.string), encodeString(value)];
  if (typeof value === "number") return [encodeUint32(VALUE_TYPES.uint32), encodeUint32(value)];
  if (value instanceof Float32Array) return [encodeUint32(VALUE_TYPES.float32), Buffer.from(value.buffer)];
  const itemType = typeof value[0] === "string" ? VALUE_TYPES.string : VALUE_TYPES.int32;
  const items = value.map((item) => (typeof item === "string" ? encodeString(item) : encodeUint32(item)));
  return [encodeUint32(VALUE_TYPES.array), encodeUint32(itemType), encodeUint64(value.length), Buffer.concat(items)];
}

/** Hugging Face stores each attention head's rotary pairs as two halves; llama.cpp expects them interleaved. */
function interleaveRows(data: Buffer, rowCount: number, headSize: number): Buffer {
  const rowBytes = data.length / rowCount;
  const rows = Array.from({ length: rowCount }, (_, row) => {
    const index = row % headSize;
    const sourceRow = row - index + (index >> 1) + (index % 2) * (headSize / 2);
    return data.subarray(sourceRow * rowBytes, (sourceRow + 1) * rowBytes);
  });
  return Buffer.concat(rows);
}

function convertToFloat32(data: Buffer): Buffer {
  const values = Uint32Array.from({ length: data.length / 2 }, (_, index) => data.readUInt16LE(index * 2) << 16);
  return Buffer.from(values.buffer);
}

/** Takes the contents of config.json, tokenizer.json and model.safetensors. Returns the GGUF file in parts. */
export function convertToGguf(configFile: Buffer, tokenizerFile: Buffer, weights: Buffer): Buffer[] {
  const [config, tokenizer] = [JSON.parse(String(configFile)), JSON.parse(String(tokenizerFile))];
  const headSize = config.hidden_size / config.num_attention_heads;
  const tokens: string[] = [];
  for (const [token, id] of Object.entries<number>(tokenizer.model.vocab)) tokens[id] = token;
  const controlIds = new Set(tokenizer.added_tokens.map(({ id }: { id: number }) => id));
  const metadata = Object.entries<MetadataValue>({
    "general.architecture": "llama",
    "llama.block_count": config.num_hidden_layers,
    "llama.context_length": config.max_position_embeddings,
    "llama.embedding_length": config.hidden_size,
    "llama.feed_forward_length": config.intermediate_size,
    "llama.attention.head_count": config.num_attention_heads,
    "llama.attention.head_count_kv": config.num_key_value_heads,
    "llama.attention.layer_norm_rms_epsilon": Float32Array.of(config.rms_norm_eps),
    "llama.rope.freq_base": Float32Array.of(config.rope_theta),
    "tokenizer.ggml.model": "gpt2",
    "tokenizer.ggml.pre": "smollm",
    "tokenizer.ggml.tokens": tokens,
    "tokenizer.ggml.token_type": tokens.map((_, id) => (controlIds.has(id) ? TOKEN_TYPES.control : TOKEN_TYPES.normal)),
    "tokenizer.ggml.merges": tokenizer.model.merges,
    "tokenizer.ggml.bos_token_id": config.bos_token_id,
    "tokenizer.ggml.eos_token_id": config.eos_token_id,
  });

  const dataOffset = 8 + Number(weights.readBigUInt64LE());
  const tensors = Object.entries<{ shape: [number, ...number[]]; data_offsets: [number, number] }>(
    JSON.parse(weights.toString("utf8", 8, dataOffset)),
  ).filter(([name]) => name !== "__metadata__");
  const header = [Buffer.from("GGUF"), encodeUint32(3), encodeUint64(tensors.length), encodeUint64(metadata.length)];
  header.push(...metadata.flatMap(([key, value]) => [encodeString(key), ...encodeValue(value)]));
  let offset = 0;
  const tensorData = tensors.flatMap(([name, { shape, data_offsets: range }]) => {
    const source = weights.subarray(dataOffset + range[0], dataOffset + range[1]);
    const isNorm = shape.length === 1;
    const isRotary = /[qk]_proj/.test(name);
    const data = isNorm ? convertToFloat32(source) : isRotary ? interleaveRows(source, shape[0], headSize) : source;
    header.push(
      encodeString(TENSOR_NAMES.reduce((text, [pattern, replacement]) => text.replace(pattern, replacement), name)),
      encodeUint32(shape.length),
      ...shape.toReversed().map(encodeUint64),
      encodeUint32(isNorm ? TENSOR_TYPES.float32 : TENSOR_TYPES.bfloat16),
      encodeUint64(offset),
    );
    const padding = createPadding(data.length);
    offset += data.length + padding.length;
    return [data, padding];
  });
  const headerBytes = Buffer.concat(header);
  return [headerBytes, createPadding(headerBytes.length), ...tensorData];
}
