import { LRUCache } from "lru-cache";
import { describeTextError, parseJson, tryParseJson } from "@/lib/core/json/parse-json";
import { getTextAtPath } from "@/lib/core/json/scan";
import { asObject, type JsonObject } from "@/lib/core/json/value";
import { readRequest } from "@/lib/core/surfaces/read-request";
import { readTools } from "@/lib/core/surfaces/read-tools";
import type { DeclaredTool, RequestView } from "@/lib/core/surfaces/request-view";
import type { SurfaceId } from "@/lib/core/surfaces/surface-ids";
import { createRandomId } from "@/lib/core/util/ids";
import { LIMITS } from "@/lib/core/util/limits";
import { fail, ok, type Result } from "@/lib/core/util/result";

interface ParsedRequestBody {
  view: RequestView;
  body: JsonObject;
}

const MAX_CATALOGS = 8;
/** A `tools` text is located by a prefix of this length. Shorter texts are not cached. */
const PREFIX_LENGTH = 1000;

/**
 * Every turn of a conversation repeats its `tools`. Caching the parsed text returns the same tool objects each time,
 * which key the memoized token counts and search index.
 */
export function createBodyReader(): (surface: SurfaceId, bytes: Uint8Array) => Result<ParsedRequestBody> {
  const catalogs = new LRUCache<string, { text: string; tools: readonly DeclaredTool[] }>({
    max: MAX_CATALOGS,
    maxSize: LIMITS.textBytes,
    sizeCalculation: ({ text }) => text.length,
  });
  const placeholder = createRandomId(16);

  return (surface, bytes) => {
    const text = new TextDecoder().decode(bytes);
    for (const [key, cached] of catalogs.entries()) {
      const start = text.indexOf(cached.text.slice(0, PREFIX_LENGTH));
      const end = start + cached.text.length;
      if (start < 0 || text.slice(start, end) !== cached.text) continue;
      const body = asObject(tryParseJson(`${text.slice(0, start)}"${placeholder}"${text.slice(end)}`));
      if (body?.tools === placeholder) return ok({ view: readRequest(surface, body, catalogs.get(key)?.tools), body });
    }
    const parsed = parseJson(text);
    if (!parsed.ok) return fail(`The body is not JSON. ${describeTextError(parsed.error)}`);
    const body = asObject(parsed.value) ?? {};
    // Parsed separately, since a view's tools also include those added at the start of its conversation.
    const tools = Array.isArray(body.tools) ? readTools(body.tools) : undefined;
    const toolsText = (tools && getTextAtPath(text, ["tools"])) ?? "";
    // The text is cloned because a slice would keep the whole request in memory.
    if (tools && toolsText.length >= PREFIX_LENGTH)
      catalogs.set(createRandomId(16), { text: structuredClone(toolsText), tools });
    return ok({ view: readRequest(surface, parsed.value, tools), body });
  };
}
