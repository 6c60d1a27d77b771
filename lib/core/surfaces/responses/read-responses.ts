import { asArray, asCount, asObject, asString, isObject, type JsonObject, type JsonPath } from "@/lib/core/json/value";
import {
  getContentText,
  readEntries,
  readResult,
  readTotalUsage,
  toArgumentsText,
} from "@/lib/core/surfaces/read-fields";
import { readAddition, readTools } from "@/lib/core/surfaces/read-tools";
import { readNonTextParts, readPart, readUnknown, toPlainText } from "@/lib/core/surfaces/read-unknown";
import { collectReplyOutput, type Reply, type StopKind } from "@/lib/core/surfaces/reply";
import type { ConversationItem, ShapeProblem, ToolCall } from "@/lib/core/surfaces/request-view";
import { SEARCH_TOOL_NAME } from "@/lib/core/surfaces/search-tool";
import { createListMemo } from "@/lib/core/util/memo";

/** The calls to built-in tools that the client runs. Each is answered by an item of its type with `_output` added. */
const CLIENT_CALL = /^(custom_tool|computer|local_shell|shell|apply_patch)_call$/;
/** The calls that the server runs, each of which holds its own result. */
const HOSTED_CALL = /^(web_search|file_search|code_interpreter|image_generation|mcp)_call$/;

const isServerExecuted = ({ execution, call_id }: JsonObject): boolean =>
  execution === "server" || (execution === undefined && call_id === null);

function readCall(item: JsonObject, type: string): ToolCall {
  const input =
    item.arguments ?? item.input ?? item.action ?? item.actions ?? item.operation ?? item.queries ?? item.code;
  const call = { id: asString(item.call_id) ?? "", arguments: toArgumentsText(input) };
  if (type === "tool_search_call") {
    const hasStringArguments = typeof input === "string" || undefined;
    return { ...call, name: SEARCH_TOOL_NAME, kind: isServerExecuted(item) ? "hosted" : "search", hasStringArguments };
  }
  const named = { ...call, kind: "function" as const, namespace: asString(item.namespace) };
  if (type === "function_call") return { ...named, name: asString(item.name) ?? "" };
  return { ...named, name: asString(item.name) ?? type.replace(/_call$/, ""), type };
}

function readHostedCall(item: JsonObject, type: string, path: JsonPath): ConversationItem[] {
  const call: ToolCall = { ...readCall(item, type), id: asString(item.id) ?? "", kind: "hosted" };
  const text = toPlainText(item.output ?? item.outputs ?? item.results ?? item.error);
  return [
    { kind: "call", call, path },
    { kind: "result", callId: call.id, text, references: [], definitions: [], hosted: true, path },
  ];
}

function readBuiltInOutput(item: JsonObject, path: JsonPath): ConversationItem[] {
  const { output } = item;
  const result = readResult(item, path, item.call_id === undefined ? "id" : "call_id", "output");
  if (isObject(output)) return [result, readPart(output, [...path, "output"])];
  if (item.type === "shell_call_output") return [{ ...result, text: toPlainText(output) }];
  return [result, ...readNonTextParts(item, path, "output")];
}

const getItemType = ({ type, role, id }: JsonObject): string =>
  asString(type) ?? (role === undefined && id ? "item_reference" : "message");

function readItem(item: JsonObject, path: JsonPath, unreadable: ShapeProblem[]): ConversationItem[] {
  const type = getItemType(item);
  if (HOSTED_CALL.test(type)) return readHostedCall(item, type, path);
  if (CLIENT_CALL.test(type)) return [{ kind: "call", call: readCall(item, type), path }];
  if (CLIENT_CALL.test(type.replace(/_output$/, ""))) return readBuiltInOutput(item, path);
  switch (type) {
    case "message": {
      const role = item.role === "developer" ? "system" : item.role;
      if (role === "system" || role === "user" || role === "assistant") {
        return [
          { kind: role, text: getContentText(item.content), path },
          ...readNonTextParts(item, path, "content", role === "assistant"),
        ];
      }
      unreadable.push({ path, message: `${path.join(".")}.role must be system, developer, user or assistant` });
      return [readUnknown(item, path)];
    }
    case "reasoning": {
      const text = getContentText(item.content) || getContentText(item.summary);
      return [{ kind: "reasoning", text, encryptedLength: asString(item.encrypted_content)?.length, path }];
    }
    case "function_call":
    case "tool_search_call":
      return [{ kind: "call", call: readCall(item, type), path }];
    case "function_call_output":
      return [readResult(item, path, "call_id", "output"), ...readNonTextParts(item, path, "output")];
    case "tool_search_output": {
      const definitions = readTools(item.tools, [...path, "tools"]).filter(({ type }) => type !== "tool_reference");
      return [
        {
          ...readResult(item, path, "call_id", "tools"),
          definitions,
          hosted: isServerExecuted(item) || undefined,
        },
      ];
    }
    case "additional_tools":
      return [readAddition(item, path)];
    // It refers to an item stored on the server, so there is nothing to count.
    case "item_reference":
      return [];
    default:
      return [readUnknown(item, path, /_call$|^mcp_(list_tools|approval_request)$/.test(type))];
  }
}

export function readResponsesItems(body: JsonObject, unreadable: ShapeProblem[]): ConversationItem[] {
  const { instructions, input } = body;
  const system: ConversationItem[] = instructions
    ? [{ kind: "system", text: getContentText(instructions), path: ["instructions"] }]
    : [];
  if (typeof input === "string") return [...system, { kind: "user", text: input, path: ["input"] }];
  // Using `messages` instead of `input` is a single problem, which the checks report.
  if (input === undefined && (body.messages !== undefined || findResponsesStoredPaths(body).length > 0)) return system;
  return system.concat(readEntries(body, "input", unreadable, readItem));
}

const itemReferenceMemo = createListMemo<JsonPath>();

export function findResponsesStoredPaths(body: JsonObject): JsonPath[] {
  const fields = ["previous_response_id", "conversation"].filter((key) => body[key]);
  return [
    ...[...fields, ...(isObject(body.prompt) ? ["prompt"] : [])].map((key) => [key]),
    ...itemReferenceMemo(asArray(body.input), [], (item, index) =>
      isObject(item) && getItemType(item) === "item_reference" ? [["input", index]] : [],
    ),
  ];
}

function toStopKind(status: string | undefined, reason: string | undefined): StopKind {
  if (status === undefined || status === "completed") return "end";
  if (status === "failed") return "failed";
  return reason === "max_output_tokens" ? "cap" : "cut";
}

const BILLED_CALL = /^(web_search|file_search|code_interpreter|image_generation)_call$/;

export function countBilledCalls({ output, tool_usage: toolUsage }: JsonObject): Record<string, number> | undefined {
  const counts: Record<string, number> = {};
  for (const { type, action } of asArray(output).filter(isObject)) {
    const tool = BILLED_CALL.exec(String(type))?.[1];
    // Opening a page that a search found has no fee.
    if (tool && (asObject(action)?.type ?? "search") === "search") counts[tool] = (counts[tool] ?? 0) + 1;
  }
  const reportedSearchCount = asCount(asObject(asObject(toolUsage)?.web_search)?.num_requests);
  if (reportedSearchCount) counts.web_search = reportedSearchCount;
  return Object.keys(counts).length > 0 ? counts : undefined;
}

export function readResponsesReply(body: JsonObject): Reply | undefined {
  if (!Array.isArray(body.output)) return undefined;
  const status = asString(body.status);
  const reason = asString(asObject(body.incomplete_details)?.reason);
  return {
    ...collectReplyOutput(body.output.filter(isObject).flatMap((item) => readItem(item, [], []))),
    usage: { ...readTotalUsage(body, "input_tokens", "output_tokens"), billedCalls: countBilledCalls(body) },
    stop: toStopKind(status, reason),
    stopReason: status === "in_progress" ? undefined : (reason ?? status),
    error: status === "failed" ? "The response has the status failed." : undefined,
  };
}
