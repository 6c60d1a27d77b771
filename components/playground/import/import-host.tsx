import { useEffect, useState, type ReactNode } from "react";
import { CrashBoundary } from "@/components/ui/pane";
import { createLazyComponent } from "@/components/ui/lazy-component";
import { closeImport, openImport, useImport } from "@/lib/features/share/import-store";

const ImportDialog = createLazyComponent(() => import("./import-dialog"));

const hasFiles = (event: DragEvent): boolean => event.dataTransfer?.types.includes("Files") ?? false;

/** Renders the Import dialog, and makes the page a drop target for its files. */
export function ImportHost(): ReactNode {
  const open = useImport(({ files }) => files !== undefined);
  const [dragging, setDragging] = useState(false);
  useEffect(() => {
    const controller = new AbortController();
    const options = { signal: controller.signal, capture: true };
    // Another open dialog may handle dropped files itself.
    const acceptsDrop = (event: DragEvent): boolean =>
      hasFiles(event) && (useImport.getState().files !== undefined || !document.querySelector("dialog[open]"));
    function onDragOver(event: DragEvent): void {
      if (!acceptsDrop(event)) return;
      event.preventDefault();
      setDragging(true);
    }
    function onDrop(event: DragEvent): void {
      setDragging(false);
      if (!acceptsDrop(event)) return;
      event.preventDefault();
      event.stopPropagation();
      openImport([...(event.dataTransfer?.files ?? [])]);
    }
    addEventListener("dragover", onDragOver, options);
    addEventListener("dragleave", (event) => event.relatedTarget === null && setDragging(false), options);
    addEventListener("drop", onDrop, options);
    return () => controller.abort();
  }, []);

  return (
    <>
      {dragging && !open && (
        <p className="pointer-events-none fixed inset-3 z-50 grid place-items-center rounded-xl border-2 border-dashed border-up-front bg-surface/90 text-[15px] font-medium">
          Drop files to import their tools
        </p>
      )}
      {open && (
        <CrashBoundary name="Import">
          <ImportDialog onClose={closeImport} />
        </CrashBoundary>
      )}
    </>
  );
}
