import { parseLiteral } from "@/lib/core/catalog/import/parse-literal";
import type { CheckContext, DetectedProblem, Fix } from "@/lib/core/diagnostics/rules";
import { createSetSplice, createSplice, type Splice } from "@/lib/core/json/rewrites";
import { insertItems, removeValue, renameKey } from "@/lib/core/json/splice";
import {
  asArray,
  asObject,
  asString,
  getValueAtPath,
  type JsonObject,
  type JsonPath,
  type JsonValue,
} from "@/lib/core/json/value";
import { isProviderTool } from "@/lib/core/surfaces/read-tools";
import {
  getConversationTools,
  isLoader,
  type DeclaredTool,
  type RequestView,
  type ResultItem,
  type ToolReference,
} from "@/lib/core/surfaces/request-view";
import { SURFACES } from "@/lib/core/surfaces/surfaces";
import { createWeakMemo } from "@/lib/core/util/memo";
import { createDeclareSplice } from "./tool-entries";

/** How a surface represents results and text in a list of sibling entries. */
interface ResultLayout {
  isResult(entry: JsonValue | undefined): boolean;
  writeText(text: string): JsonObject;
}

/** A result whose content is an empty list is rejected, so the last reference is replaced with `fallbackText`. */
function createDropReferenceFix({ path }: ToolReference, body: JsonValue, fallbackText: string): Fix | undefined {
  const list = path.slice(0, -1);
  const isOnlyItem = list.at(-1) === "content" && asArray(getValueAtPath(body, list)).length === 1;
  // The splice spans the entire list, so that two drops cannot apply in the same pass and empty it.
  const splice = isOnlyItem
    ? createSetSplice(list, fallbackText)
    : createSplice(list, (text) => removeValue(text, path.slice(-1)));
  return { label: "Drop the reference", splice };
}

function createReferenceKeyProblem(reference: ToolReference, body: JsonValue): DetectedProblem {
  const key = reference.misnamed?.key;
  const { path } = reference;
  if (key === undefined) {
    const fix = createDropReferenceFix(reference, body, "No matching tools were found.");
    return { rule: "reference-key", path, message: "The reference has no tool_name.", fix };
  }
  const renameToToolName = (text: string): string => renameKey(removeValue(text, ["tool_name"]), [key], "tool_name");
  return {
    rule: "reference-key",
    tool: reference.misnamed?.name,
    path: [...path, key],
    message: `The reference has the key "${key}", which must be "tool_name".`,
    fix: { label: "Rename it to tool_name", splice: createSplice(path, renameToToolName) },
  };
}

const normalizeName = (name: string): string => name.toLowerCase().replace(/[^\p{L}\p{N}]/gu, "");

const normalizedNameMemo = createWeakMemo<Map<string, DeclaredTool>>();

function findToolBySimilarName(name: string, { tools }: RequestView): DeclaredTool | undefined {
  const buildIndex = (): Map<string, DeclaredTool> =>
    new Map(
      tools
        .filter((tool) => tool.name !== "")
        .reverse()
        .map((tool) => [normalizeName(tool.name), tool]),
    );
  return normalizedNameMemo(tools, [], buildIndex).get(normalizeName(name));
}

function createDeclareFix(name: string, { view, catalog }: CheckContext): Fix | undefined {
  const catalogTool = catalog?.get(name);
  return (
    catalogTool && {
      label: "Declare it, deferred",
      splice: createDeclareSplice(SURFACES[view.surface].declareTool(catalogTool, true)),
    }
  );
}

function createReferenceFix(reference: ToolReference, name: string, request: CheckContext): Fix | undefined {
  const intendedTool = findToolBySimilarName(name, request.view);
  return (
    createDeclareFix(name, request) ??
    (intendedTool && {
      label: `Change it to ${intendedTool.name}`,
      splice: createSetSplice([...reference.path, "tool_name"], intendedTool.name),
    }) ??
    createDropReferenceFix(reference, request.body, `${name} is not available.`)
  );
}

function createUnknownReferenceProblem(path: JsonPath, name: string, fix: Fix | undefined): DetectedProblem {
  return { rule: "unknown-reference", tool: name, path, message: `${name} is referenced, but is not in tools.`, fix };
}

/** References that went through `JSON.stringify`, or Python's `str`. */
function findStringifiedProblem(
  { text, path, references }: ResultItem,
  isUnknown: (name: string) => boolean,
): DetectedProblem | undefined {
  if (references.length > 0 || !/^\s*[[{]/.test(text) || !text.includes("tool_reference")) return undefined;
  const parsed = parseLiteral(text);
  const blocks = parsed.ok ? parsed.value.flat() : [];
  const referenceBlocks = blocks.filter((block) => asObject(block)?.type === "tool_reference");
  if (referenceBlocks.length === 0) return undefined;
  // In an array, a reference to an unknown tool or one mixed with text would be rejected.
  const isFixable =
    referenceBlocks.length === blocks.length &&
    !referenceBlocks.some((block) => isUnknown(asString(asObject(block)?.tool_name) ?? ""));
  return {
    rule: "stringified-references",
    tool: asString(asObject(referenceBlocks[0])?.tool_name),
    path: [...path, "content"],
    message: "The references are serialised into a string.",
    fix: isFixable ? { label: "Send an array", splice: createSetSplice([...path, "content"], blocks) } : undefined,
  };
}

/** The text goes after every result of the turn, since nothing may come between a call and its result. */
function createMoveTextSplice(
  result: ResultItem,
  parts: number[],
  body: JsonValue,
  { isResult, writeText }: ResultLayout,
): Splice {
  const [siblings, index] = [result.path.slice(0, -1), Number(result.path.at(-1))];
  const entries = asArray(getValueAtPath(body, siblings));
  let insertIndex = index + 1;
  while (isResult(entries[insertIndex])) insertIndex++;
  return createSplice(siblings, (text) => {
    const withoutText = parts.reduceRight(
      (currentText, part) => removeValue(currentText, [index, "content", part]),
      text,
    );
    return insertItems(withoutText, [], [writeText(result.text)], insertIndex);
  });
}

function findMixedResultProblem(
  result: ResultItem,
  body: JsonValue,
  layout: ResultLayout,
): DetectedProblem | undefined {
  const content = asArray(getValueAtPath(body, [...result.path, "content"]));
  const parts = content.flatMap((part, index) => (asObject(part)?.type === "text" ? index : []));
  if (result.references.length === 0 || parts[0] === undefined || result.text === "") return undefined;
  return {
    rule: "mixed-result",
    tool: result.references[0]?.name,
    path: [...result.path, "content", parts[0]],
    message: "One result holds both text and references.",
    fix: { label: "Move the text after the result", splice: createMoveTextSplice(result, parts, body, layout) },
  };
}

/** The rules for `tool_reference` blocks, on the two surfaces that have them. */
export function* findReferenceProblems(request: CheckContext, layout: ResultLayout): Generator<DetectedProblem> {
  const { body, view } = request;
  const declared = new Set([...view.tools, ...getConversationTools(view)].map(({ name }) => name));
  const isUnknown = (name: string): boolean =>
    !declared.has(name) && view.stored.length === 0 && !isProviderTool(name, view);
  const seen = new Set<string>();
  for (const result of view.items.filter(isLoader)) {
    // These are server-generated or explicitly added by the client, so none is dropped or rewritten.
    if (result.kind === "addition" || result.hosted) {
      for (const { name, path } of result.references) {
        if (name !== undefined && isUnknown(name))
          yield createUnknownReferenceProblem(path, name, createDeclareFix(name, request));
      }
      continue;
    }
    const resultProblem = findStringifiedProblem(result, isUnknown) ?? findMixedResultProblem(result, body, layout);
    if (resultProblem) yield resultProblem;
    for (const reference of result.references) {
      const { name, path } = reference;
      if (name === undefined) yield createReferenceKeyProblem(reference, body);
      else if (isUnknown(name))
        yield createUnknownReferenceProblem([...path, "tool_name"], name, createReferenceFix(reference, name, request));
      else if (seen.has(name)) {
        const fix = createDropReferenceFix(reference, body, `Already loaded: ${name}.`);
        yield { rule: "repeated-reference", tool: name, path, message: `${name} was already referenced.`, fix };
      } else seen.add(name);
    }
  }
}
