import { useState, type ComponentType, type ReactNode } from "react";
import { Icon } from "@/components/ui/icon";
import { createLazyComponent } from "@/components/ui/lazy-component";
import { Menu } from "@/components/ui/menu";
import { CrashBoundary } from "@/components/ui/pane";
import { setTheme } from "@/components/ui/theme";
import { useShortcuts } from "@/components/ui/use-shortcuts";
import { getBackend } from "@/lib/browser/backend/backend";
import { NOTICES_FILE } from "@/lib/browser/chunks/chunk-manifest";
import { notifyError } from "@/lib/browser/notifications/toast-store";
import { useOpenPage } from "./page-link";
import { PAGES } from "./pages";

// The dialogs that more than one control opens.

export const CodeDialog = createLazyComponent(() => import("@/components/playground/code/code-dialog"));
export const ExamplesDialog = createLazyComponent(() => import("@/components/playground/examples/examples-dialog"));
export const GlossaryDialog = createLazyComponent(() => import("./glossary-dialog"));
export const ShareDialog = createLazyComponent(() => import("@/components/share/share-dialog"));

const ShortcutsDialog = createLazyComponent(() => import("./shortcuts-dialog"));

async function downloadNotices(): Promise<void> {
  const response = await getBackend().fetchAsset(`/${NOTICES_FILE}`);
  if (!response.ok) throw new Error(`GET /${NOTICES_FILE} returned status ${response.status}.`);
  (await import("@/components/ui/file-button")).downloadFile(NOTICES_FILE, await response.text(), "text/plain");
}

export function MoreMenu({ offersCode }: { offersCode: boolean }): ReactNode {
  const [dialog, setDialog] = useState<{ Content: ComponentType<{ onClose(): void }> }>();
  const openPage = useOpenPage();
  useShortcuts({ shortcuts: () => setDialog({ Content: ShortcutsDialog }) });
  return (
    <>
      <Menu
        look="quiet"
        aria-label="More"
        items={[
          { label: "Examples", onSelect: () => setDialog({ Content: ExamplesDialog }) },
          ...(offersCode ? [{ label: "Code", onSelect: () => setDialog({ Content: CodeDialog }) }] : []),
          ...PAGES.filter(({ href, stage }) => href !== stage).map(({ href, label }) => ({
            label,
            onSelect: () => openPage(href),
          })),
          { label: "Glossary", startsGroup: true, onSelect: () => setDialog({ Content: GlossaryDialog }) },
          { label: "Keyboard shortcuts", onSelect: () => setDialog({ Content: ShortcutsDialog }) },
          { label: "Light theme", startsGroup: true, onSelect: () => setTheme("light") },
          { label: "Dark theme", onSelect: () => setTheme("dark") },
          { label: "System theme", onSelect: () => setTheme("system") },
          {
            label: "Third-party licenses",
            startsGroup: true,
            onSelect: () => void downloadNotices().catch(notifyError),
          },
        ]}
      >
        <Icon name="more" />
      </Menu>
      {dialog && (
        <CrashBoundary name="The dialog">
          <dialog.Content onClose={() => setDialog(undefined)} />
        </CrashBoundary>
      )}
    </>
  );
}
