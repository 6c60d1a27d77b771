let callCount = 0;

function parseJsonOrText(text) {
  try {
    return JSON.parse(text);
  } catch {
    return text;
  }
}

/** A reply body in the documented format of `surface`, with the given `text`, `reasoning` and `calls`. */
export function createReplyBody(surface, { text = "", reasoning = "", calls = [], capped = false }) {
  const callsWithIds = calls.map((call) => ({ id: `call_${++callCount}`, ...call }));
  if (surface === "chat") {
    const tool_calls = callsWithIds.map(({ id, name, args }) => ({
      id,
      type: "function",
      function: { name, arguments: args },
    }));
    const message = { role: "assistant", content: text || null, reasoning_content: reasoning || null, tool_calls };
    return {
      choices: [{ message, finish_reason: capped ? "length" : callsWithIds.length > 0 ? "tool_calls" : "stop" }],
    };
  }
  if (surface === "messages") {
    const content = [
      ...(reasoning ? [{ type: "thinking", thinking: reasoning }] : []),
      ...(text ? [{ type: "text", text }] : []),
      ...callsWithIds.map(({ id, name, args }) => ({ type: "tool_use", id, name, input: parseJsonOrText(args) })),
    ];
    return { content, stop_reason: capped ? "max_tokens" : callsWithIds.length > 0 ? "tool_use" : "end_turn" };
  }
  const output = [
    ...(reasoning ? [{ type: "reasoning", summary: [{ type: "summary_text", text: reasoning }] }] : []),
    ...(text ? [{ type: "message", role: "assistant", content: [{ type: "output_text", text }] }] : []),
    ...callsWithIds.map(({ id, name, args }) =>
      name === "tool_search"
        ? { type: "tool_search_call", call_id: id, execution: "client", arguments: parseJsonOrText(args) }
        : { type: "function_call", call_id: id, name, arguments: args },
    ),
  ];
  return {
    output,
    ...(capped
      ? { status: "incomplete", incomplete_details: { reason: "max_output_tokens" } }
      : { status: "completed" }),
  };
}
