import { describeTextError, parseJson } from "@/lib/core/json/parse-json";
import type { JsonObject } from "@/lib/core/json/value";
import { DEFAULT_METHOD, METHOD_IDS, METHODS } from "@/lib/core/methods/methods";
import { DEFAULT_SEARCH, STRATEGY_IDS } from "@/lib/core/search/settings";
import { SURFACE_IDS } from "@/lib/core/surfaces/surface-ids";
import { INDEX_LEVELS } from "@/lib/core/surfaces/tool-index";
import { fail, ok, type Result } from "@/lib/core/util/result";
import { findArgumentProblems } from "./check-arguments";
import { CONFIG_FILE, type DeferralConfig } from "./config";

const STRING = { type: "string" };
const STRING_LIST = { type: "array", items: STRING };

const describeObject = (description: string, properties: JsonObject): JsonObject => ({
  description,
  type: "object",
  properties,
  additionalProperties: false,
});

/** Published as `deferlab/config.schema.json`. */
export const CONFIG_SCHEMA: JsonObject = {
  $schema: "https://json-schema.org/draft/2020-12/schema",
  title: CONFIG_FILE,
  required: ["surface"],
  ...describeObject("How an agent defers its tools.", {
    $schema: STRING,
    surface: { description: "The API that the agent calls.", enum: [...SURFACE_IDS] },
    method: { description: "The way to defer.", enum: METHOD_IDS, default: DEFAULT_METHOD },
    upFront: { description: "The names of the tools that are not deferred.", ...STRING_LIST },
    toolIndex: {
      description: "What the system prompt lists of the deferred tools.",
      enum: ["auto", ...INDEX_LEVELS],
      default: "auto",
    },
    search: describeObject("How a search ranks tools, and the most that it loads.", {
      strategy: { enum: STRATEGY_IDS, default: DEFAULT_SEARCH.strategy },
      limit: { type: "integer", minimum: 1, default: DEFAULT_SEARCH.limit },
    }),
    searchTool: describeObject("Overrides parts of the search tool's definition.", {
      name: { ...STRING, minLength: 1 },
      description: STRING,
      parameters: { type: "object" },
    }),
    hints: { description: "Example requests, by tool name.", type: "object", additionalProperties: STRING_LIST },
    servers: {
      description: 'Tool names, by server name. "*" is every tool that has no other server.',
      type: "object",
      additionalProperties: STRING_LIST,
    },
  }),
};

/** Validates `value`, and returns a copy without its undefined members. */
export function parseConfig(value: unknown): Result<DeferralConfig> {
  const text = JSON.stringify(value);
  if (!text?.startsWith("{")) return fail("The config must be a JSON object.");
  const problems = findArgumentProblems(text, CONFIG_SCHEMA);
  if (problems.length > 0) return fail(`The config is invalid. ${problems.join(" ")}`);
  const config = JSON.parse(text) as DeferralConfig;
  const { surface, method = DEFAULT_METHOD } = config;
  const { surfaces } = METHODS[method];
  return surfaces.includes(surface)
    ? ok(config)
    : fail(`The config is invalid. The method "${method}" needs the surface ${surfaces.join(" or ")}, not ${surface}.`);
}

export function parseConfigText(text: string): Result<DeferralConfig> {
  const parsed = parseJson(text);
  return parsed.ok
    ? parseConfig(JSON.parse(text))
    : fail(`The config is not JSON. ${describeTextError(parsed.error)}.`);
}
