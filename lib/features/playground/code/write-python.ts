import { CONFIG_FILE } from "@/lib/core/runtime/config";
import { SURFACES } from "@/lib/core/surfaces/surfaces";
import { HEADERS } from "@/lib/core/transport/endpoints";
import { LIMITS } from "@/lib/core/util/limits";
import { formatProgramTitle, getDataFiles, joinLines, type AgentProgram } from "./agent-program";
import { PACKAGE_TARBALL, type ExportedCode } from "./code-file";
import { formatEnvAssignments, writeHeaderMembers, type Destination } from "./destination";
import { PYTHON_RUNTIME } from "./python-runtime";

const PROGRAM_FILE = "agent.py";
const OPENAI = { name: "OpenAI", module: "openai", path: "/v1" };

/** Each surface's SDK, and the body of the loop. */
const SDK_USAGE = {
  chat: {
    sdk: OPENAI,
    turn: `    choice = send(client.chat.completions, "model", "messages").choices[0]
    if choice.finish_reason == "length":
        sys.exit("The reply was truncated at the output token limit.")
    if choice.message.content:
        print(choice.message.content)
    if not choice.message.tool_calls:
        break

    messages = request["messages"]
    messages.append(choice.message.to_dict())
    for call in choice.message.tool_calls:
        action = deferral.resolve_tool_call(call, messages)
        messages.append(action.get("item") or {"role": "tool", "tool_call_id": call.id, "content": run_tool(action)})`,
  },
  messages: {
    sdk: { name: "Anthropic", module: "anthropic", path: "" },
    turn: `    response = send(client.messages, "model", "max_tokens", "messages")
    if response.stop_reason == "max_tokens":
        sys.exit("The reply was truncated at the output token limit.")

    messages, results = request["messages"], []
    messages.append({"role": "assistant", "content": [block.to_dict() for block in response.content]})
    for block in response.content:
        if block.type == "text":
            print(block.text)
        if block.type == "tool_use":
            action = deferral.resolve_tool_call(block, messages)
            results.append(action.get("item") or {"type": "tool_result", "tool_use_id": block.id, "content": run_tool(action)})
    if results:
        messages.append({"role": "user", "content": results})
    # After a pause, the endpoint continues when it gets its reply back.
    elif response.stop_reason != "pause_turn":
        break`,
  },
  responses: {
    sdk: OPENAI,
    turn: `    response = send(client.responses, "model", "input")
    if response.status in ("incomplete", "failed"):
        sys.exit(f"The response is {response.status}.")
    if response.output_text:
        print(response.output_text)
    calls = [
        item
        for item in response.output
        if item.type == "function_call" or (item.type == "tool_search_call" and item.execution != "server")
    ]
    if not calls:
        break

    items = request["input"]
    items += [item.to_dict() for item in response.output]
    for call in calls:
        action = deferral.resolve_tool_call(call, items)
        items.append(action.get("item") or {"type": "function_call_output", "call_id": call.call_id, "output": run_tool(action)})`,
  },
};

function writeClient({ name, path }: typeof OPENAI, destination: Destination): string {
  const { keyVariable, urlVariable, defaultUrl, apiKeyHeader } = destination;
  const bearer = name === "Anthropic" && !apiKeyHeader;
  const writeRequiredVariable = (variable: string): string =>
    `os.environ.get("${variable}") or sys.exit("Set ${variable}.")`;
  return joinLines(
    `api_key = ${writeRequiredVariable(keyVariable)}`,
    `origin = ${defaultUrl ? `os.environ.get("${urlVariable}") or "${defaultUrl}"` : writeRequiredVariable(urlVariable)}`,
    `client = ${name}(`,
    `    base_url=${path ? `f"{origin}${path}"` : "origin"},`,
    `    ${bearer ? "auth_token" : "api_key"}=api_key,`,
    name === "Anthropic" && "    timeout=600,",
    "    # One value a conversation, so that its turns reach the same prefix cache.",
    `    default_headers={"${HEADERS.affinity}": str(uuid.uuid4())${writeHeaderMembers(destination)}},`,
    ")",
    bearer && "# Older versions of the SDK would send ANTHROPIC_API_KEY as well.\nclient.api_key = None",
  );
}

/** Writes a complete loop on the official SDK and the Python module. */
export function writePython(program: AgentProgram, destination: Destination): ExportedCode {
  const { surface, search } = program.config;
  const { sdk, turn } = SDK_USAGE[surface];
  const install = `pip install ${sdk.module}${search?.strategy === "hybrid" ? ` && npm install ${PACKAGE_TARBALL}` : ""}`;
  const run = `python3 ${PROGRAM_FILE}`;
  const choiceReset = `\n    request["tool_choice"] = ${JSON.stringify(SURFACES[surface].toolChoices.auto)}`;
  const text = `"""${formatProgramTitle(program)}

    ${install}
    ${formatEnvAssignments(destination)} ${run}
"""

import json
import os
import sys
import uuid
from pathlib import Path

from ${sdk.module} import ${sdk.name}

from deferlab_runtime import Deferral


def read_json(name):
    return json.loads(Path(__file__).with_name(name).read_bytes())


def run_tool(call):
    """Call your own tools here."""
    print(f"Call {call['name']}({json.dumps(call['arguments'])})", file=sys.stderr)
    return json.dumps({"status": "ok", "sample": True})


def send(resource, *required_keys):
    """The SDK rejects keyword arguments that it does not know, so the other fields go in extra_body."""
    body = deferral.prepare_request(request)
    return resource.create(**{key: body.pop(key, None) for key in required_keys}, extra_body=body)


${writeClient(sdk, destination)}
request = read_json("request.json")
deferral = Deferral(read_json("tools.json"), read_json("${CONFIG_FILE}"))

for turn in range(${LIMITS.steps}):
${turn}${program.forcesCall ? choiceReset : ""}
else:
    sys.exit("There was no answer in ${LIMITS.steps} turns.")
`;
  return {
    files: [{ name: PROGRAM_FILE, text }, PYTHON_RUNTIME, ...getDataFiles(program)],
    install,
    run,
    needsRuntime: true,
  };
}
