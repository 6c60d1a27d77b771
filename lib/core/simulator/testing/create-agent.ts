import type { ToolDefinition } from "@/lib/core/catalog/tool";
import { createRankedSearch } from "@/lib/core/search/ranked-search";
import { getLoadedNames } from "@/lib/core/search/tool-search";
import { createSimulator } from "@/lib/core/simulator/create-simulator";
import { DEFAULT_SEARCH_TOOL } from "@/lib/core/surfaces/search-tool";
import { writeToolIndex, type IndexLevel } from "@/lib/core/surfaces/tool-index";

interface TestAgentOptions {
  /** The tools that are not deferred. With "all" there is no search tool. */
  upFront?: string[] | "all";
  index?: IndexLevel;
  /** Results by tool name. */
  results?: Record<string, string>;
  /** More members for every request. */
  request?: object;
}

/** A small agent on Chat Completions. It resolves to each reply: its calls as `name {arguments}`, or its text. */
export function createAgent(catalog: ToolDefinition[], options: TestAgentOptions = {}) {
  const { upFront = [], index = "none", results = {}, request } = options;
  const simulator = createSimulator();
  const deferred = upFront === "all" ? [] : catalog.filter(({ name }) => !upFront.includes(name));
  const search = createRankedSearch(deferred);
  const tools = [...(upFront === "all" ? [] : [DEFAULT_SEARCH_TOOL]), ...catalog].map((tool) => ({
    type: "function",
    function: tool,
    defer_loading: deferred.includes(tool),
  }));

  return async (...prompts: string[]): Promise<string[]> => {
    const messages: object[] = [{ role: "system", content: writeToolIndex(deferred, index, "tool_search") }];
    const replies: string[] = [];
    for (const content of prompts) {
      messages.push({ role: "user", content });
      for (let turn = 0; ; turn++) {
        if (turn > 60) throw new Error(`The model exceeded 60 turns for the prompt: ${content}`);
        const body = JSON.stringify({ model: "zai-org/GLM-5.3", tools, messages, ...request });
        const response = await simulator("http://simulator.invalid/v1/chat/completions", { method: "POST", body });
        if (!response.ok) throw new Error(await response.text());
        const { message } = (await response.json()).choices[0];
        const calls: { id: string; function: { name: string; arguments: string } }[] = message.tool_calls ?? [];
        messages.push(message);
        replies.push(
          calls.map((call) => `${call.function.name} ${call.function.arguments}`).join(" + ") || message.content,
        );
        if (calls.length === 0) break;
        for (const { id, function: call } of calls) {
          const names =
            call.name === "tool_search" && getLoadedNames(search(JSON.parse(call.arguments).query, { limit: 5 }));
          const references = names && names.map((name) => ({ type: "tool_reference", tool_name: name }));
          messages.push({
            role: "tool",
            tool_call_id: id,
            content: references || (results[call.name] ?? '{"status": "ok"}'),
          });
        }
      }
    }
    return replies;
  };
}
