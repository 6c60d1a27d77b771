import type { ToolDefinition } from "@/lib/core/catalog/tool";
import type { JsonObject } from "@/lib/core/json/value";
import { toSortedJson, toSpacedJson } from "@/lib/core/json/write-json";
import type { Family } from "@/lib/core/providers/provider";
import { writeDeclaration } from "./write-declaration";

/** How a family's chat template writes a prompt. docs/tokens.md says which parts are measured and which assumed. */
export interface Template {
  vocabulary: "cl100k_base" | "o200k_base";
  toolsFirst: boolean;
  writeTool(tool: ToolDefinition): string;
  /** The token adjustment per tool for the delimiter between adjacent tools. */
  toolDelimiterTokens: number;
  /**
   * The template's own tokens: once per prompt, once if there are tools, and around each message, call and result. Some
   * templates also add text per load, for an output format, and once if any tool is deferred.
   */
  frame: {
    prompt: number;
    tools: number;
    message: number;
    call: number;
    result: number;
    load?: number;
    format?: number;
    deferring?: number;
  };
  /** An output schema, where it is written into the prompt and not only enforced. */
  writeFormat?(schema: JsonObject): string;
  /** Estimates the tokens of encrypted reasoning from its `length`. */
  estimateEncryptedTokens?(length: number): number;
  /** The size of the provider's own search tool, where it has one. */
  hostedSearch?: number;
  /** Whether that tool lists what is deferred, and so is left out once nothing is. */
  listsDeferred?: boolean;
  /** The family's tokens for each of the vocabulary's. */
  perToken: number;
  /** Its tokens for each Chinese character, where it has far more Chinese words than the vocabulary. */
  perHan?: number;
}

const formatToolLine = ({ name, description, parameters }: ToolDefinition): string =>
  `${toSpacedJson({ name, description, parameters })}\n`;

/** Schema keywords that are enforced for GPT but not written into its prompt. */
const HIDDEN_SCHEMA_KEYWORDS = new Set(["required", "additionalProperties"]);

const claude: Template = {
  vocabulary: "cl100k_base",
  toolsFirst: true,
  writeTool: ({ name, description, parameters }) =>
    `<function>${toSpacedJson({ description, name, parameters })}</function>\n`,
  toolDelimiterTokens: 0,
  frame: { prompt: 4, tools: 496, message: 3, call: 40, result: 14, load: 12, format: 130 },
  writeFormat: toSpacedJson,
  hostedSearch: 200,
  perToken: 1.12,
};

export const TEMPLATES: Record<Family, Template> = {
  glm: {
    vocabulary: "cl100k_base",
    toolsFirst: true,
    writeTool: formatToolLine,
    toolDelimiterTokens: 0,
    frame: { prompt: 4, tools: 103, message: 1, call: 9, result: 5 },
    perToken: 1,
    perHan: 0.6,
  },
  kimi: {
    vocabulary: "cl100k_base",
    toolsFirst: true,
    writeTool: ({ name, description, parameters }) =>
      toSortedJson({ type: "function", function: { name, description, parameters } }),
    toolDelimiterTokens: -1,
    frame: { prompt: 3, tools: 115, message: 4, call: 8, result: 10 },
    perToken: 1.012,
    perHan: 0.535,
  },
  deepseek: {
    vocabulary: "cl100k_base",
    toolsFirst: false,
    writeTool: formatToolLine,
    toolDelimiterTokens: 0,
    frame: { prompt: 3, tools: 237, message: 1, call: 24, result: 8 },
    perToken: 1.02,
    perHan: 0.565,
  },
  claude,
  "claude-4.7": {
    ...claude,
    frame: { ...claude.frame, call: 30, load: 30, deferring: 88 },
    hostedSearch: 275,
    perToken: claude.perToken * 1.3,
  },
  gpt: {
    vocabulary: "o200k_base",
    toolsFirst: true,
    writeTool: writeDeclaration,
    toolDelimiterTokens: 0,
    frame: { prompt: 3, tools: 14, message: 4, call: 10, result: 8, load: 96, format: 10 },
    writeFormat: (schema) =>
      JSON.stringify(schema, (key, value: unknown) => (HIDDEN_SCHEMA_KEYWORDS.has(key) ? undefined : value)),
    estimateEncryptedTokens: (length) => Math.max(0, Math.round((length - 850) / 6.5)),
    hostedSearch: 335,
    listsDeferred: true,
    perToken: 1,
  },
};
