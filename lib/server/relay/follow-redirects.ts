import type { HttpMessage } from "@/lib/server/recordings/encode-exchange";
import type { Transport } from "@/lib/server/upstream/send-over-network";
import { filterHeaders } from "@/lib/server/upstream/send-upstream";

/** The limit in the Fetch standard. */
const MAX_REDIRECTS = 20;

/**
 * Follows redirects as the agent's `fetch` would, because an agent that followed them itself would bypass the recording.
 * `readBody` resolves to the body to resend. Another origin is followed only with `crossOrigin`; a redirect that is not
 * followed is returned with an absolute `location`.
 */
export function followRedirects(
  transport: Transport,
  readBody: () => Promise<HttpMessage["body"]>,
  { crossOrigin }: { crossOrigin: boolean },
): Transport {
  return async (baseUrl, request) => {
    for (let redirectCount = 0; ; redirectCount++) {
      const reply = await transport(baseUrl, request);
      const { status, headers } = reply;
      if (![301, 302, 303, 307, 308].includes(status) || !headers.location) return reply;
      const target = URL.parse(String(headers.location), baseUrl + request.path);
      if (!target || !/^https?:$/.test(target.protocol)) return reply;
      const isSameOrigin = target.origin === new URL(baseUrl).origin;
      const becomesGet = status === 303 ? request.method !== "HEAD" : status < 303 && request.method === "POST";
      const canFollow = (isSameOrigin || crossOrigin) && redirectCount < MAX_REDIRECTS;
      reply.body.on("error", () => undefined);
      const body = canFollow ? await readBody() : "";
      if (typeof body === "string") return { ...reply, headers: { ...headers, location: target.href } };
      reply.body.destroy();
      const shouldDrop = (name: string): boolean =>
        (becomesGet && name.startsWith("content-")) || (!isSameOrigin && /^(authorization|cookie)$/.test(name));
      baseUrl = target.origin;
      request = {
        ...request,
        ...(becomesGet ? { method: "GET", body: undefined } : { body: request.body && body }),
        path: target.pathname + target.search,
        headers: filterHeaders(request.headers, shouldDrop),
      };
    }
  };
}
