import { toCompactJson } from "@/lib/core/json/write-json";
import { DEFAULT_METHOD, METHODS, type MethodId } from "@/lib/core/methods/methods";
import { DEFAULT_MODEL } from "@/lib/core/providers/baseten";
import { getServingProvider } from "@/lib/core/providers/providers";
import { DEFAULT_SEARCH_TOOL } from "@/lib/core/surfaces/search-tool";
import type { SurfaceId } from "@/lib/core/surfaces/surface-ids";
import type { IndexLevel } from "@/lib/core/surfaces/tool-index";

export const EFFORTS = ["default", "low", "medium", "high"] as const;

/** The form that makes a run's first draft, and nothing else. */
export interface Setup {
  /** The id of the catalog's text. */
  catalog: string;
  /** The tools that are not deferred. */
  upFront: string[];
  /** The `getToolKey` of each tool that the user removed, which an import of its server does not add again. */
  removedTools?: string[];
  /** The imported entries that could not be read. */
  skippedTools?: { tool?: string; message: string }[];
  surface: SurfaceId;
  model: string;
  method: MethodId;
  prompt: string;
  system: string;
  /** `parameters` is JSON text. */
  searchTool: { name: string; description: string; parameters: string };
  /** "auto" is the fullest level that fits the budget. */
  index: IndexLevel | "auto";
  outputCap: number;
  effort: (typeof EFFORTS)[number];
  /** "auto" streams from live endpoints only. */
  stream: "auto" | "on" | "off";
}

export function createSetup(catalog: string, changes: Partial<Setup> = {}): Setup {
  return {
    catalog,
    upFront: [],
    surface: "chat",
    model: DEFAULT_MODEL,
    method: DEFAULT_METHOD,
    prompt: "",
    system: "You are a helpful assistant.",
    searchTool: { ...DEFAULT_SEARCH_TOOL, parameters: toCompactJson(DEFAULT_SEARCH_TOOL.parameters) },
    index: "auto",
    outputCap: 4096,
    effort: "default",
    stream: "auto",
    ...changes,
  };
}

/**
 * The setup changes that select `method`. If `surface` lacks it, selects a surface that has it, preferring one that
 * `model` supports.
 */
export function withMethod(
  { surface, model }: Pick<Setup, "surface" | "model">,
  method: MethodId,
): Pick<Setup, "method" | "surface"> {
  const { surfaces } = METHODS[method];
  if (surfaces.includes(surface)) return { method, surface };
  return {
    method,
    surface: surfaces.find((other) => getServingProvider(model).getSupport(model, other) === "works") ?? surfaces[0],
  };
}
