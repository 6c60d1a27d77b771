// A first request needs neither module, so the page is usable before they load.

/** Loads the code that reads and answers a reply's calls, including the schema validator. */
export function loadReplyHandlers(): Promise<typeof import("./reply-handlers")> {
  return import("./reply-handlers");
}

/** Loads the code that finds a tokenized turn's problems, including every rule. */
export function loadTurnProblemModule(): Promise<typeof import("./check-turn")> {
  return import("./check-turn");
}
