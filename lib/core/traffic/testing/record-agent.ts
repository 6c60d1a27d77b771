import { createToolSchema, toJsonLines } from "./transcript-rows";

const TOOL_NAMES = Array.from({ length: 40 }, (_, index) => `mcp__shop__tool_${index}`);

/**
 * The log of an agent that calls one of 40 tools twice for each of `tasks`, after a search if it defers. `scale`
 * multiplies the reported prompt tokens.
 */
export function recordAgent(tasks: string[], { defer = false, model = "claude-sonnet-4-5", scale = 1 } = {}): string {
  const tools = [
    ...(defer ? [createToolSchema("tool_search", 1)] : []),
    ...TOOL_NAMES.map((name) => ({ ...createToolSchema(name, 100), defer_loading: defer || undefined })),
  ];
  const calls = [...(defer ? ["tool_search"] : []), TOOL_NAMES[0], TOOL_NAMES[0], undefined];
  const prompts = (defer ? [1100, 1900, 2000, 2100] : [28_000, 28_100, 28_200]).map((tokens) => tokens * scale);
  const entries = tasks.flatMap((task) => {
    let messages: object[] = [{ role: "user", content: task }];
    return calls.map((name, index) => {
      const request = { model, max_tokens: 99, cache_control: { type: "ephemeral" }, tools, messages };
      const id = `call_${task.replace(/\W/g, "")}_${index}`;
      const content = [name ? { type: "tool_use", id, name, input: { id: "7" } } : { type: "text", text: "Done." }];
      const result = name === "tool_search" ? [{ type: "tool_reference", tool_name: TOOL_NAMES[0] }] : "Found.";
      messages = [
        ...messages,
        { role: "assistant", content },
        { role: "user", content: [{ type: "tool_result", tool_use_id: id, content: result }] },
      ];
      const [cached = 0, prompt = 0] = [prompts[index - 1], prompts[index]];
      const usage = {
        input_tokens: 0,
        cache_read_input_tokens: cached,
        cache_creation_input_tokens: prompt - cached,
        output_tokens: 20,
      };
      const response = {
        type: "message",
        role: "assistant",
        content,
        stop_reason: name ? "tool_use" : "end_turn",
        usage,
      };
      return { url: "https://api.anthropic.com/v1/messages", request, status: 200, response };
    });
  });
  return toJsonLines(entries);
}
