// Separate from the surface implementations, so that importing an id does not load their parsers.

export const SURFACE_IDS = ["chat", "messages", "responses"] as const;
export type SurfaceId = (typeof SURFACE_IDS)[number];

export const SURFACE_NAMES: Record<SurfaceId, string> = {
  chat: "Chat Completions",
  messages: "Messages",
  responses: "Responses",
};

export const SURFACE_PATHS: Record<SurfaceId, string> = {
  chat: "/v1/chat/completions",
  messages: "/v1/messages",
  responses: "/v1/responses",
};

/** See `Surface.loadsBy`. */
export const LOADS_BY = { chat: "reference", messages: "reference", responses: "definition" } as const;

/** The surface that a path is for, under any base URL. */
export function findSurfaceByPath(path: string): SurfaceId | undefined {
  return SURFACE_IDS.find((id) => path.endsWith(SURFACE_PATHS[id].replace("/v1", "")));
}

/** Where a surface counts a request's prompt tokens without answering it. */
export const COUNT_PATHS = {
  messages: "/v1/messages/count_tokens",
  responses: "/v1/responses/input_tokens",
};
