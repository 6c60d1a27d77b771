import { CONFIG_FILE } from "@/lib/core/runtime/config";
import { SURFACES } from "@/lib/core/surfaces/surfaces";
import { HEADERS } from "@/lib/core/transport/endpoints";
import { LIMITS } from "@/lib/core/util/limits";
import { formatProgramTitle, getDataFiles, joinLines, type AgentProgram } from "./agent-program";
import { EXACT_NUMBER_PATTERN, PACKAGE_TARBALL, RUNTIME_FILE, writeEmbedding, type ExportedCode } from "./code-file";
import { formatEnvAssignments, writeHeaderMembers, type Destination } from "./destination";

const PROGRAM_FILE = "agent.mts";
const OPENAI = { name: "OpenAI", module: "openai", path: "/v1" };

/** Each surface's SDK, its request type, and the body of the loop. */
const SDK_USAGE = {
  chat: {
    sdk: OPENAI,
    requestType: "OpenAI.ChatCompletionCreateParamsNonStreaming",
    turn: `  const { choices } = await client.chat.completions.create(deferral.prepareRequest(request));
  const { message, finish_reason } = choices[0]!;
  if (finish_reason === "length") throw new Error("The reply was truncated at the output token limit.");
  if (message.content) console.log(message.content);
  if (!message.tool_calls?.length) break;

  request.messages.push(message);
  for (const call of message.tool_calls) {
    const action = await deferral.resolveToolCall(call, request.messages);
    if (action.type === "result") request.messages.push(action.item);
    else request.messages.push({ role: "tool", tool_call_id: call.id, content: await runTool(action) });
  }`,
  },
  messages: {
    sdk: { name: "Anthropic", module: "@anthropic-ai/sdk", path: "" },
    requestType: "Anthropic.MessageCreateParamsNonStreaming",
    turn: `  const { content, stop_reason } = await client.messages.create(deferral.prepareRequest(request));
  if (stop_reason === "max_tokens") throw new Error("The reply was truncated at the output token limit.");

  request.messages.push({ role: "assistant", content });
  const results: Anthropic.ToolResultBlockParam[] = [];
  for (const block of content) {
    if (block.type === "text") console.log(block.text);
    if (block.type !== "tool_use") continue;
    const action = await deferral.resolveToolCall(block, request.messages);
    if (action.type === "result") results.push(action.item);
    else results.push({ type: "tool_result", tool_use_id: block.id, content: await runTool(action) });
  }
  if (results.length > 0) request.messages.push({ role: "user", content: results });
  // After a pause, the endpoint continues when it gets its reply back.
  else if (stop_reason !== "pause_turn") break;`,
  },
  responses: {
    sdk: OPENAI,
    requestType: "OpenAI.Responses.ResponseCreateParamsNonStreaming & { input: object[] }",
    turn: `  const { output, output_text, status } = await client.responses.create(deferral.prepareRequest(request));
  if (status === "incomplete" || status === "failed") throw new Error(\`The response is \${status}.\`);
  if (output_text) console.log(output_text);
  const calls = output.filter(
    (item) => item.type === "function_call" || (item.type === "tool_search_call" && item.execution !== "server"),
  ) as OpenAI.Responses.ResponseFunctionToolCall[];
  if (calls.length === 0) break;

  request.input.push(...output);
  for (const call of calls) {
    const action = await deferral.resolveToolCall(call, request.input);
    if (action.type === "result") request.input.push(action.item);
    else request.input.push({ type: "function_call_output", call_id: call.call_id, output: await runTool(action) });
  }`,
  },
};

function writeClient({ name, path }: typeof OPENAI, destination: Destination): string {
  const { keyVariable, urlVariable, defaultUrl, apiKeyHeader } = destination;
  const bearer = name === "Anthropic" && !apiKeyHeader;
  return joinLines(
    `const apiKey = process.env.${keyVariable};`,
    `const origin = process.env.${urlVariable}${defaultUrl ? ` || "${defaultUrl}"` : ""};`,
    `if (!apiKey${defaultUrl ? "" : " || !origin"}) throw new Error("Set ${keyVariable}${defaultUrl ? "" : ` and ${urlVariable}`}.");`,
    `\nconst client = new ${name}({`,
    `  baseURL: ${path ? `\`\${origin}${path}\`` : "origin"},`,
    bearer ? "  authToken: apiKey,\n  apiKey: null," : "  apiKey,",
    name === "Anthropic" && !bearer && "  authToken: null,",
    name === "Anthropic" && "  timeout: 600_000,",
    "  // One value a conversation, so that its turns reach the same prefix cache.",
    `  defaultHeaders: { "${HEADERS.affinity}": crypto.randomUUID()${writeHeaderMembers(destination)} },`,
    "});",
  );
}

const EXACT_NUMBER_REVIVER = `// A double would round some of the numbers in these files, so they keep their source text.
const { rawJSON } = JSON as JSON & { rawJSON(text: string): unknown };
const keepDigits = (_key: string, value: unknown, { source = "" } = {}) =>
  typeof value === "number" && ${EXACT_NUMBER_PATTERN}.test(source) ? rawJSON(source) : value;
`;

/** Writes a complete loop on the official SDK and the runtime. */
export function writeTypeScript(program: AgentProgram, destination: Destination): ExportedCode {
  const { surface } = program.config;
  const { sdk, requestType, turn } = SDK_USAGE[surface];
  const dataFiles = getDataFiles(program);
  const hasLongNumbers = dataFiles.some(({ text }) => /[\s[-][\d.]{16}/.test(text));
  const embedding = writeEmbedding(program.config);
  const install = `npm install ${sdk.module} tsx${embedding.importLine && ` ${PACKAGE_TARBALL}`}`;
  const run = `npx tsx ${PROGRAM_FILE}`;
  const choiceReset = `\n  request.tool_choice = ${JSON.stringify(SURFACES[surface].toolChoices.auto)};`;
  const text = `// ${formatProgramTitle(program)}
//
//   ${install}
//   ${formatEnvAssignments(destination)} ${run}

import { readFileSync } from "node:fs";
import ${sdk.name} from "${sdk.module}";
${embedding.importLine}// A copy of deferlab/runtime.
import { createDeferral } from "./${RUNTIME_FILE}";

${writeClient(sdk, destination)}

${hasLongNumbers ? EXACT_NUMBER_REVIVER : ""}const readJson = (name: string) => JSON.parse(readFileSync(new URL(name, import.meta.url), "utf8")${hasLongNumbers ? ", keepDigits" : ""});
const request: ${requestType} = readJson("request.json");
const deferral = await createDeferral(readJson("tools.json"), readJson("${CONFIG_FILE}")${embedding.argument});

/** Call your own tools here. */
async function runTool(call: { name: string; arguments: Record<string, unknown> }): Promise<string> {
  console.error(\`Call \${call.name}(\${JSON.stringify(call.arguments)})\`);
  return JSON.stringify({ status: "ok", sample: true });
}

for (let turn = 1; ; turn++) {
  if (turn > ${LIMITS.steps}) throw new Error("There was no answer in ${LIMITS.steps} turns.");
${turn}${program.forcesCall ? choiceReset : ""}
}
`;
  return { files: [{ name: PROGRAM_FILE, text }, ...dataFiles], install, run, needsRuntime: true };
}
