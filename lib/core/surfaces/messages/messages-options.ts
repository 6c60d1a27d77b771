import { asArray, asObject, type JsonPath, type JsonValue } from "@/lib/core/json/value";
import type { RequestView } from "@/lib/core/surfaces/request-view";
import { createListMemo } from "@/lib/core/util/memo";

export const EPHEMERAL_CACHE_CONTROL = { type: "ephemeral" };

export interface Breakpoint {
  /**
   * The path of the marked block. A top-level breakpoint has an empty path, and applies to the end of the conversation.
   */
  path: JsonPath;
  hour: boolean;
}

export const isInMessages = ({ path: [section = "messages"] }: Breakpoint): boolean => section === "messages";

const breakpointMemo = createListMemo<Breakpoint>();

function readCacheControl(entry: JsonValue, path: JsonPath): Breakpoint[] {
  const cacheControl = asObject(asObject(entry)?.cache_control);
  return cacheControl ? [{ path, hour: cacheControl.ttl === "1h" }] : [];
}

function readBlockBreakpoints(block: JsonValue, path: JsonPath): Breakpoint[] {
  const nested = asArray(asObject(block)?.content).flatMap((child, index) =>
    readBlockBreakpoints(child, [...path, "content", index]),
  );
  return [...nested, ...readCacheControl(block, path)];
}

/** The breakpoints outside `tools`, in prompt order. A top-level one comes last. */
export function readBodyBreakpoints(body: JsonValue): Breakpoint[] {
  const marked = ["system", "messages"].flatMap((key) =>
    breakpointMemo(asArray(asObject(body)?.[key]), [key], (entry, index) => readBlockBreakpoints(entry, [key, index])),
  );
  return [...marked, ...readCacheControl(body, [])];
}

/** Every `cache_control`. The tools are taken from `view`, since a body may hold a placeholder for them. */
export function findBreakpoints(body: JsonValue, { tools }: RequestView): Breakpoint[] {
  const others = readBodyBreakpoints(body);
  // Longer TTLs must come first, so the tools also have a one-hour TTL if any other breakpoint does.
  const hour = tools.some(({ cachesForHour }) => cachesForHour) || others.some((breakpoint) => breakpoint.hour);
  return [...(tools.some(({ cacheControl }) => cacheControl) ? [{ path: ["tools"], hour }] : []), ...others];
}
