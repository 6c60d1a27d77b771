import type { ToolDefinition } from "@/lib/core/catalog/tool";
import type { Check } from "@/lib/core/diagnostics/rules";
import type { Splice } from "@/lib/core/json/rewrites";
import { getValueAtPath, type JsonObject, type JsonPath, type JsonValue } from "@/lib/core/json/value";
import type { ResultItem } from "@/lib/core/surfaces/request-view";
import { responses } from "@/lib/core/surfaces/responses/responses";
import type { SurfaceId } from "@/lib/core/surfaces/surface-ids";
import { findChatProblems } from "./chat-rules";
import { createMergeResultsSplice, findMessagesProblems } from "./messages-rules";
import { findResponsesProblems } from "./responses-rules";

/** The surface-specific parts of the rules. */
interface SurfaceChecks {
  /** The paths of these fields within a call or a result. */
  paths: { callId: JsonPath; callName: JsonPath; resultId: string };
  /** The members of a tool entry, besides its definition, that this surface supports. */
  toolSettings: readonly string[];
  /** Problems specific to this surface's wire format. */
  findWireProblems: Check;
  /** The list in a result that loads tools, if it has one. */
  findLoadListPath(result: ResultItem, body: JsonValue): JsonPath | undefined;
  /** The entry of such a list that loads a tool. */
  createLoadEntry(tool: ToolDefinition): JsonObject;
  /**
   * Inserts `resultEntries` into the entry at `entryIndex` if results share one entry. Otherwise the caller adds them
   * as new entries.
   */
  mergeResults?(resultEntries: JsonValue[], entryIndex: number, body: JsonValue): Splice | undefined;
}

const findReferenceListPath = ({ references }: ResultItem): JsonPath | undefined => references[0]?.path.slice(0, -1);
const createReference = ({ name }: ToolDefinition): JsonObject => ({ type: "tool_reference", tool_name: name });

export const SURFACE_CHECKS: Record<SurfaceId, SurfaceChecks> = {
  chat: {
    paths: { callId: ["id"], callName: ["function", "name"], resultId: "tool_call_id" },
    toolSettings: [],
    findWireProblems: findChatProblems,
    findLoadListPath: findReferenceListPath,
    createLoadEntry: createReference,
  },
  messages: {
    paths: { callId: ["id"], callName: ["name"], resultId: "tool_use_id" },
    toolSettings: ["cache_control", "input_examples", "allowed_callers", "eager_input_streaming"],
    findWireProblems: findMessagesProblems,
    findLoadListPath: findReferenceListPath,
    createLoadEntry: createReference,
    mergeResults: createMergeResultsSplice,
  },
  responses: {
    paths: { callId: ["call_id"], callName: ["name"], resultId: "call_id" },
    toolSettings: [],
    findWireProblems: findResponsesProblems,
    findLoadListPath(result, body) {
      const path = [...result.path, "tools"];
      return Array.isArray(getValueAtPath(body, path)) ? path : findReferenceListPath(result);
    },
    createLoadEntry: (tool) => responses.declareTool(tool, false),
  },
};
