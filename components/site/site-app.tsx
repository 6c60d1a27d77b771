import { useEffect, type ComponentType, type ReactNode } from "react";
import { createRoot } from "react-dom/client";
import { PAGES, type PagePath } from "@/components/shell/pages";
import { PlaygroundPage } from "@/components/shell/playground-page";
import { Shell } from "@/components/shell/shell";
import { createLazyComponent } from "@/components/ui/lazy-component";
import { EmbedPage } from "./embed-page";
import { isEmbedded, usePathname } from "./navigation";

function createLazyPage(loadComponent: () => Promise<ComponentType>): ComponentType {
  return createLazyComponent(async () => ({ default: await loadComponent() }));
}

const PAGE_COMPONENTS: Record<PagePath, ComponentType> = {
  "/": PlaygroundPage,
  "/record": createLazyPage(async () => (await import("@/components/record/record-page")).RecordPage),
  "/decide": createLazyPage(async () => (await import("@/components/decide/decide-page")).DecidePage),
  "/search": createLazyPage(async () => (await import("@/components/search-lab/search-lab-page")).SearchLabPage),
  "/models": createLazyPage(async () => (await import("@/components/probe/model-support-page")).ModelSupportPage),
};

function SiteApp(): ReactNode {
  const path = usePathname();
  const { href, label } = PAGES.find((page) => page.href === path) ?? PAGES[0];
  const Page = PAGE_COMPONENTS[href];
  useEffect(() => void (document.title = `${label} · Deferlab`), [label]);
  return (
    <Shell>
      <Page />
    </Shell>
  );
}

export function renderSite(): void {
  const isEmbed = isEmbedded();
  // An embed follows the system's color scheme, not the theme chosen in the app.
  if (isEmbed) delete document.documentElement.dataset.theme;
  const container = document.body.appendChild(document.createElement("div"));
  createRoot(container).render(isEmbed ? <EmbedPage /> : <SiteApp />);
}
