// Mocks of Anthropic and OpenAI that reject what the real APIs are documented or reported to reject, and return
// scripted replies.

const countCacheBreakpoints = (body) => JSON.stringify(body).split('"cache_control"').length - 1;

function findAnthropicProblem({ url, headers }, body) {
  const { tools = [], messages } = body;
  const blocks = messages.flatMap(({ content }) => (Array.isArray(content) ? content : []));
  const references = blocks.flatMap(({ content }) => (Array.isArray(content) ? content : []));
  if (!url.startsWith("/v1/messages")) return "no such route";
  if (!headers["x-api-key"] || !headers["anthropic-version"]) return "authentication";
  if (!body.model.startsWith("claude-")) return "unknown model";
  if (url.endsWith("count_tokens") === "max_tokens" in body) return "max_tokens";
  if (tools.length > 0 && tools.every((tool) => tool.defer_loading)) return "every tool is deferred";
  if (tools.some((tool) => tool.defer_loading && tool.cache_control)) return "cache_control on a deferred tool";
  if (countCacheBreakpoints(body) > 4) return "too many breakpoints";
  if (["any", "tool"].includes(body.tool_choice?.type)) return "forced tool_choice";
  if (body.context_management && !headers["anthropic-beta"]?.includes("context-management")) return "beta header";
  if (blocks.some(({ type, tool_use_id: id }) => type === "tool_result" && id.startsWith("srv"))) return "server call";
  const unknown = references.some(
    ({ tool_name: expected }) => expected && !tools.some(({ name }) => name === expected),
  );
  return unknown ? "unknown reference" : undefined;
}

function findOpenaiProblem({ url }, body) {
  const { tools = [], input } = body;
  if (!body.model.startsWith("gpt-")) return "unknown model";
  if ("max_tokens" in body) return "use max_completion_tokens";
  if (url === "/v1/chat/completions") return undefined;
  if (url.endsWith("input_tokens") && "max_output_tokens" in body) return "max_output_tokens";
  const search = tools.find(({ type }) => type === "tool_search");
  const defers = tools.some((tool) => tool.defer_loading);
  if (defers && !search) return "a flag with no tool_search";
  if (search?.execution === "client" ? !search.description || !search.parameters : search && !defers) return "search";
  const functions = [...tools, ...(Array.isArray(input) ? input.flatMap((item) => item.tools ?? []) : [])];
  // The real API accepts this, and then requires the optional arguments.
  return functions.some(({ type, strict }) => type === "function" && strict !== false) ? "strict" : undefined;
}

/** Returns a request handler for `startEndpoint` that consumes `replies` in order. */
export function createStrictProvider(provider, replies) {
  return (request, response) => {
    response.setHeader("content-type", "application/json");
    if (request.method === "GET") return response.end('{"data": []}');
    const message = (provider === "anthropic" ? findAnthropicProblem : findOpenaiProblem)(
      request,
      JSON.parse(request.body),
    );
    if (message) return response.writeHead(400).end(JSON.stringify({ error: { message } }));
    return response.end(JSON.stringify(replies.shift()));
  };
}
