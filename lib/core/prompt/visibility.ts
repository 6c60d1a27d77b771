import { getClientLoading, getInlineTools } from "@/lib/core/methods/client-loading";
import { getProvider } from "@/lib/core/providers/providers";
import { readsFlag, type Target } from "@/lib/core/providers/target";
import { getReturnedToolNames } from "@/lib/core/surfaces/pair-calls";
import { getQualifiedToolName, isProviderTool } from "@/lib/core/surfaces/read-tools";
import {
  getLoaders,
  type DeclaredTool,
  type RequestView,
  type ToolLoadingItem,
} from "@/lib/core/surfaces/request-view";
import { SEARCH_TOOL_NAME } from "@/lib/core/surfaces/search-tool";
import { SURFACES } from "@/lib/core/surfaces/surfaces";
import { createWeakMemo } from "@/lib/core/util/memo";

/** What a result or an addition does to the prompt. */
export interface Loading {
  tools: DeclaredTool[];
  /** Names that it references to no effect, because they are unknown or the model's server never restores one. */
  unavailable: string[];
}

/** Which schemas a target shows the model for a request. */
export interface Visibility {
  upFront: readonly DeclaredTool[];
  /** For each item of `getLoaders`. */
  loadings: Map<ToolLoadingItem, Loading>;
  /** The tools that results and additions have brought into the prompt, in order. */
  loaded: DeclaredTool[];
  /** The tools that the model can call, in prompt order. */
  callable: DeclaredTool[];
  /** Sent, but not in the prompt. */
  unloaded: readonly DeclaredTool[];
  /** Whether the named tool's schema is in the prompt up front or by loading; undefined if it is absent. */
  getPlacement(name: string): "up front" | "loaded" | undefined;
}

interface PartitionedTools {
  upFront: DeclaredTool[];
  names: Set<string>;
  keys: Set<string>;
  deferredByKey: Map<string, DeclaredTool>;
}

const partitionMemo = createWeakMemo<PartitionedTools>();

/** Memoized, since many requests share one `tools` array. */
function partitionTools(tools: readonly DeclaredTool[], target: Target): PartitionedTools {
  const { provider, surface, support } = target;
  return partitionMemo(tools, [provider, surface, support], () => {
    const [flag, nested] = [readsFlag(target), getProvider(provider).readsNestedFlag];
    const overridden = tools.some(({ kind, name }) => name === SEARCH_TOOL_NAME && kind === "function");
    const searches = SURFACES[surface].loadsBy === "definition" && support !== "never-searches" && !overridden;
    const upFront: DeclaredTool[] = [];
    const deferredByKey = new Map<string, DeclaredTool>();
    for (const tool of tools) {
      if (tool.kind === "search" && searches) upFront.push(tool);
      if (tool.kind !== "function") continue;
      if (flag && (tool.deferred || (nested && tool.nestedFlag))) deferredByKey.set(getQualifiedToolName(tool), tool);
      else upFront.push(tool);
    }
    return {
      upFront,
      deferredByKey,
      names: new Set(upFront.map(({ name }) => name)),
      keys: new Set(upFront.map(getQualifiedToolName)),
    };
  });
}

export function computeVisibility(view: RequestView, target: Target): Visibility {
  const { upFront, names, keys, deferredByKey } = partitionTools(view.tools, target);
  const loaded = new Map<string, DeclaredTool>();
  const [loadedNames, removed] = [new Set<string>(), new Set<string>()];
  const getPlacement: Visibility["getPlacement"] = (name) =>
    names.has(name) ? "up front" : loadedNames.has(name) ? "loaded" : undefined;

  function applyLoader(item: ToolLoadingItem): Loading {
    const { references, definitions } = item;
    if (item.kind === "addition" && item.removed) removed.add(item.removed);
    const loading: Loading = { tools: [], unavailable: [] };
    function addTool(tool: DeclaredTool): void {
      loading.tools.push(tool);
      loaded.set(getQualifiedToolName(tool), tool);
      loadedNames.add(tool.name);
    }
    for (const name of getReturnedToolNames(item)) removed.delete(name);
    for (const { name } of SURFACES[view.surface].loadsBy === "reference" ? references : []) {
      if (name === undefined || getPlacement(name)) continue;
      const tool = target.support === "never-restores" ? undefined : deferredByKey.get(name);
      if (tool) addTool(tool);
      else if (!isProviderTool(name, view)) loading.unavailable.push(name);
    }
    for (const tool of definitions) {
      if (tool.kind === "function" && !keys.has(getQualifiedToolName(tool)) && !loaded.has(getQualifiedToolName(tool)))
        addTool(tool);
    }
    return loading;
  }

  const loadings = new Map(getLoaders(view).map((item) => [item, applyLoader(item)]));
  const tools = [...loaded.values()];
  const visibleTools = upFront.concat(target.support === "not-callable" ? [] : tools);
  // The tools that a client loads by itself are in the prompt already, so they change only what counts as loaded.
  const inlineTools = getInlineTools(getClientLoading(view));
  const inlineToolNames = new Set(inlineTools.map(({ name }) => name));
  const loadedDeferredTools = new Set(tools.map((tool) => deferredByKey.get(getQualifiedToolName(tool))));
  return {
    upFront,
    loadings,
    getPlacement: (name) => (inlineToolNames.has(name) ? "loaded" : getPlacement(name)),
    loaded: [...tools, ...inlineTools],
    callable: removed.size > 0 ? visibleTools.filter(({ name }) => !removed.has(name)) : visibleTools,
    unloaded: [...deferredByKey.values()].filter((tool) => !loadedDeferredTools.has(tool)),
  };
}
