import { finished, PassThrough, Readable } from "node:stream";
import { SIZE_LIMIT_LABEL } from "@/lib/core/util/limits";
import { readLimited } from "@/lib/server/http/read-body";
import { isEventStream } from "@/lib/server/http/responses";
import type { Endpoint } from "@/lib/server/read-settings";
import { sendOverNetwork, type Transport } from "./send-over-network";
import { sendThroughSdk, type EndpointCall } from "./send-through-sdk";
import { describeFailure } from "./send-upstream";

const RELAYED_HEADER = /^(content-type|retry-after(-ms)?|(x-([a-z]+-)?)?request-id|(x|anthropic)-ratelimit-.+)$/;

/** A broken connection discards unread data, so this much is buffered ahead of the client. */
const READ_AHEAD_BYTES = 4 * 1024 * 1024;

/** A broken stream is closed normally: the reader keeps the events received and detects that the final one is missing. */
function toEventStream(events: Readable): ReadableStream<Uint8Array> {
  const buffered = new PassThrough({ highWaterMark: READ_AHEAD_BYTES }).on("close", () => events.destroy());
  finished(events, () => buffered.end());
  return Readable.toWeb(events.pipe(buffered, { end: false })) as ReadableStream<Uint8Array>;
}

/**
 * Returns the endpoint's status and body, with its key masked and only the headers that match RELAYED_HEADER. Rejects
 * if no complete response arrives, with a message that contains neither the URL nor the key.
 */
export async function callEndpoint(
  endpoint: Endpoint,
  call: EndpointCall,
  transport: Transport = sendOverNetwork,
): Promise<Response> {
  const { name } = endpoint;
  const createErrorHandler = (outcome?: string) => (error: unknown) => {
    call.signal?.throwIfAborted();
    throw new Error(describeFailure(name, error, outcome));
  };
  const reply = await sendThroughSdk(endpoint, call, transport).catch(createErrorHandler());
  const { status, body } = reply;
  if (status >= 300 && status < 400) {
    body.destroy();
    throw new Error(
      `${name} answered ${status}, a redirect. Its key goes to no other address: configure the final one.`,
    );
  }

  const headers = new Headers();
  for (const [header, value] of Object.entries(reply.headers)) {
    if (RELAYED_HEADER.test(header)) headers.set(header, String(value));
  }
  if (isEventStream(headers.get("content-type"))) return new Response(toEventStream(body), { status, headers });

  const bytes = await readLimited(body).catch(createErrorHandler("closed the connection in the middle of its reply"));
  if (!bytes) throw new Error(`${name}'s reply is over ${SIZE_LIMIT_LABEL}. Lower the output cap.`);
  return new Response(bytes.length > 0 ? bytes : null, { status, headers });
}
