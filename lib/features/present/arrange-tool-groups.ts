import type { Tool } from "@/lib/core/catalog/tool";
import { formatPlural } from "@/lib/core/util/numbers";
import type { ToolGroup } from "./presentation";

const COLUMNS = 6;
const ROWS = 18;

/** Groups as many `tools` as fit in the diagram by server. Tools in `usedNames` take priority. */
export function arrangeToolGroups(tools: Iterable<Tool>, usedNames: ReadonlySet<string>): ToolGroup[] {
  const byServer = Map.groupBy(tools, ({ server = "" }) => server);
  let groups = Array.from(byServer, ([label, list]) => ({ label, names: list.map(({ name }) => name), columns: 1 }));
  if (groups.length > COLUMNS) {
    const hasUsedTool = ({ names }: { names: string[] }): number => Number(names.some((name) => usedNames.has(name)));
    groups.sort((a, b) => hasUsedTool(b) - hasUsedTool(a));
    const rest = groups.slice(COLUMNS - 1);
    const others = {
      label: formatPlural(rest.length, "other server"),
      names: rest.flatMap(({ names }) => names),
      columns: 1,
    };
    groups = [...groups.slice(0, COLUMNS - 1), others];
  }

  for (let spare = COLUMNS - groups.length; spare > 0; spare--) {
    const [fullest] = groups.toSorted((a, b) => b.names.length / b.columns - a.names.length / a.columns);
    if (fullest && fullest.names.length > (fullest.columns * ROWS) / 2) fullest.columns++;
  }

  return groups.map(({ label, names, columns }) => {
    // The last slot shows the count of omitted tools.
    const capacity = names.length > columns * ROWS ? columns * ROWS - 1 : names.length;
    const visibleNames = new Set(names.filter((name) => usedNames.has(name)).slice(0, capacity));
    for (const name of names) if (visibleNames.size < capacity) visibleNames.add(name);
    return { label, tools: names.filter((name) => visibleNames.has(name)), more: names.length - capacity, columns };
  });
}
