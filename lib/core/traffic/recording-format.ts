import * as z from "zod";
import type { RequestChunk } from "@/lib/core/json/chunks";

// A recording is an append-only JSON Lines file. A line references only previous lines (docs/file-format.md).

export const RECORDING_VERSION = 1;

const countSchema = z.int().nonnegative();
const deltaSchema = z.array(z.union([z.string(), z.tuple([countSchema, countSchema])]));
export const headersSchema = z.record(z.string(), z.string());

const metadataSchema = z.object({
  /** When the request arrived, in milliseconds since 1970. Lines are in the order in which the replies ended. */
  at: z.number(),
  /** Without its query. */
  path: z.string(),
  /** The upstream's host, or "simulator". */
  host: z.string(),
  /** Absent when no reply began. */
  status: countSchema.optional(),
  streamed: z.boolean(),
  /** Milliseconds from `at` to the reply's start, and to its end. */
  firstByte: z.number().optional(),
  duration: z.number(),
  /** "cancelled": the agent disconnected first. "cut": the upstream disconnected or was unreachable. */
  ended: z.enum(["whole", "cancelled", "cut"]),
  /** Rate limits, `retry-after` and the request id. */
  responseHeaders: headersSchema,
  /** Why a body is missing: it was too large, incomplete, or could not be decompressed. */
  omitted: z.string().optional(),
});

export const lineSchema = z.union([
  z.object({ id: z.string(), text: z.string() }),
  metadataSchema.extend({
    exchange: z.string(),
    base: z.string().optional(),
    request: deltaSchema,
    /** The ids of two texts. */
    headers: z.string(),
    response: z.string(),
  }),
  z.object({ id: z.string(), base: z.string().optional(), parts: deltaSchema }),
  z.object({ id: z.string(), deflated: z.string(), bytes: countSchema }),
  /** The method and path of a call that was not stored: it is on no surface, or a limit rejected it with a status. */
  z.object({ skipped: z.string(), rejectedWith: countSchema.optional() }),
  /** The last line of a recording that stopped before its agent did, with the reason. */
  z.object({ incomplete: z.string(), lostCount: countSchema.optional() }),
  z.object({ deferlab: z.literal("recording"), version: countSchema }),
]);

export type RecordingLine = z.infer<typeof lineSchema>;
export type ExchangeMetadata = z.infer<typeof metadataSchema>;

export interface RecordedExchange extends ExchangeMetadata {
  id: string;
  /** The headers that identify the conversation, the client and its betas, with lowercase names. */
  headers: Record<string, string>;
  /** The chunks that `splitRequest` produces. Identical chunks are the same object across exchanges. */
  request: RequestChunk[];
  /** The body, decompressed; server-sent events if `streamed`. */
  response: RequestChunk;
}

export const FIRST_LINE = `${JSON.stringify({ deferlab: "recording", version: RECORDING_VERSION })}\n`;

/** Whether a file that starts with this text is a recording. */
export function isRecording(start: string): boolean {
  return /^\s*\{\s*"deferlab"\s*:\s*"recording"/.test(start);
}
