import { EMBEDDING_MODULE, EXACT_NUMBER_PATTERN, RUNTIME_FILE, type CodeFile } from "./code-file";

/** A client of `deferlab/runtime` rather than a port, so that Python declares and ranks tools as the playground does. */
export const PYTHON_RUNTIME: CodeFile = {
  name: "deferlab_runtime.py",
  text: String.raw`"""Defers an agent's tools as deferlab.config.json says (MIT licence).

    deferral = Deferral(tools, config)
    reply = client.chat.completions.create(**deferral.prepare_request({"model": model, "messages": messages}))
    action = deferral.resolve_tool_call(call, messages)
    # {"type": "result", "item": ...} to append, or {"type": "execute", "name": ..., "arguments": ...}

It runs ${RUNTIME_FILE}, which must be in this file's directory, in a Node.js child process.
"""

import json
import shutil
import subprocess
import threading
import weakref
from pathlib import Path

# Answers each line of [method, ...arguments] with a line of {"value"} or {"error"}, until stdin closes.
SERVER_SOURCE = r"""
import { createInterface } from "node:readline";
import { createDeferral } from "./${RUNTIME_FILE}";

// A double would round a long number, so it keeps its source text.
const keepDigits = (_key, value, { source }) =>
  typeof value === "number" && ${EXACT_NUMBER_PATTERN}.test(source) ? JSON.rawJSON(source) : value;
const parseJson = (text) => JSON.parse(text, keepDigits);

let deferral;
async function initialize(tools, config) {
  const embed = config?.search?.strategy === "hybrid" && (await (await import("${EMBEDDING_MODULE}")).loadEmbedder());
  deferral = await createDeferral(tools, config, { embed, parseArguments: parseJson });
}

for await (const line of createInterface({ input: process.stdin })) {
  try {
    const [method, ...args] = parseJson(line);
    console.log(JSON.stringify({ value: await (deferral?.[method] ?? initialize)(...args) }));
  } catch (error) {
    console.log(JSON.stringify({ error: error.message }));
  }
}
"""


def serialize_model(value):
    if not hasattr(value, "model_dump"):
        raise TypeError(f"Expected JSON data or an SDK object; got {type(value).__name__}.")
    return value.model_dump(mode="json", exclude_unset=True, by_alias=True)


def encode_call(method, *arguments):
    return json.dumps([method, *arguments], default=serialize_model).encode() + b"\n"


class Deferral:
    """Stores nothing about a conversation and mutates no argument, so conversations and threads can share one.

    Raises ValueError if the runtime rejects an argument.
    """

    def __init__(self, tools, config):
        self._initialization = encode_call("initialize", list(tools), config)
        self._lock = threading.Lock()
        self._start_process()

    def prepare_request(self, request):
        """Returns a copy of request with the tools, and with the tool index at the end of the system prompt."""
        return self._call_method("prepareRequest", request)

    def resolve_tool_call(self, call, history):
        """call is one call of a reply, as the SDK returns it. history is the messages or input, with that reply."""
        return self._call_method("resolveToolCall", call, history)

    def _start_process(self):
        node = shutil.which("node")
        if not node:
            raise RuntimeError("deferlab_runtime needs Node.js 26 or later, but node is not on PATH.")
        command = [node, "--input-type=module", "--eval", SERVER_SOURCE]
        self._process = subprocess.Popen(command, cwd=Path(__file__).parent, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        weakref.finalize(self, self._process.stdin.close)
        self._send_line(self._initialization)

    def _call_method(self, method, *arguments):
        line = encode_call(method, *arguments)
        with self._lock:
            # After a fork, poll() reports the parent's process as exited, so each worker starts its own.
            if self._process.poll() is not None:
                self._start_process()
            return self._send_line(line)

    def _send_line(self, line):
        try:
            self._process.stdin.write(line)
            self._process.stdin.flush()
            reply = json.loads(self._process.stdout.readline())
        except BaseException as error:
            # After an interrupt, the next call would read this call's reply.
            self._process.kill()
            self._process.wait()
            if isinstance(error, (BrokenPipeError, json.JSONDecodeError)):
                raise RuntimeError("The Node.js process exited; see its output on stderr.") from None
            raise
        if "error" in reply:
            raise ValueError(reply["error"])
        return reply.get("value")
`,
};
