import type { ReactNode } from "react";
import { Badge } from "@/components/ui/badge";
import { Button } from "@/components/ui/button";
import { downloadFile } from "@/components/ui/file-button";
import { Icon } from "@/components/ui/icon";
import { Menu } from "@/components/ui/menu";
import { notifyError } from "@/lib/browser/notifications/toast-store";
import { getRun } from "@/lib/browser/persistence/playground-store";
import { SYNTHETIC_PREFIX } from "@/lib/core/catalog/tool";
import { SURFACE_IDS, SURFACE_NAMES } from "@/lib/core/surfaces/surface-ids";
import { useLastChange } from "@/lib/features/playground/catalog/applied-changes";
import { exportCatalog, useCatalog } from "@/lib/features/playground/catalog/catalog-store";

const EXPORT_MENU_ITEMS = [...SURFACE_IDS, "mcp" as const].map((shape) => ({
  label: shape === "mcp" ? "MCP, with servers and hints" : SURFACE_NAMES[shape],
  onSelect: () =>
    exportCatalog(getRun().setup, shape).then((file) => downloadFile(`tools-${shape}.json`, file), notifyError),
}));

export function ListBar({
  sortByTokens,
  onSort,
}: {
  sortByTokens: boolean;
  onSort(sortByTokens: boolean): void;
}): ReactNode {
  const undo = useLastChange(useCatalog(({ id }) => id))?.undo;
  const synthetic = useCatalog(
    ({ tools }) => tools.at(-1)?.server.startsWith(SYNTHETIC_PREFIX) || tools[0]?.server.startsWith(SYNTHETIC_PREFIX),
  );
  return (
    <div className="flex shrink-0 flex-wrap items-center gap-x-0.5 px-2.5 pb-0.5 *:font-normal">
      <Button
        small
        look="quiet"
        aria-pressed={sortByTokens}
        className="aria-pressed:bg-fill aria-pressed:text-ink"
        onClick={() => onSort(!sortByTokens)}
      >
        Sort by tokens
      </Button>
      {synthetic && <Badge tone="warn">Synthetic</Badge>}
      <span className="flex-1" />
      {undo && (
        <Button small once look="quiet" aria-label="Revert the last catalog change" onClick={undo}>
          Revert
        </Button>
      )}
      <Menu small look="quiet" aria-label="Export catalog" items={EXPORT_MENU_ITEMS}>
        Export <Icon name="down" />
      </Menu>
    </div>
  );
}
