import { useSyncExternalStore } from "react";
import { notifyError } from "@/lib/browser/notifications/toast-store";
import { getPlayground, usePlayground } from "@/lib/browser/persistence/playground-store";

// The static build's implementation of `next/navigation`. The page is named in the query, as in
// `?page=search`, because a file server has no rewrites and a `file:` URL cannot change its path.

export const isEmbedded = (): boolean => new URLSearchParams(location.search).has("embed");

export function getPageUrl(href: string): string {
  const { pathname, searchParams } = new URL(href, "http://deferlab.invalid");
  if (pathname !== "/") searchParams.set("page", pathname.slice(1));
  const url = new URL(location.href);
  // An embed's link stays in its fragment.
  return Object.assign(url, { search: String(searchParams), hash: isEmbedded() ? url.hash : "" }).href;
}

/** Opens the page `href` on the embed's playground, with the steps that its reader has taken. */
async function openInNewTab(href: string): Promise<void> {
  const { makeLink } = await import("@/lib/features/share/share-actions");
  const url = new URL(getPageUrl(href));
  const fragment = usePlayground.getState().opened > 0 ? await makeLink(getPlayground()) : undefined;
  if (fragment?.ok) url.hash = fragment.value;
  open(url, "_blank", "noopener");
}

const router = {
  push(href: string): void {
    if (isEmbedded()) return void openInNewTab(href).catch(notifyError);
    history.pushState(null, "", getPageUrl(href));
    dispatchEvent(new PopStateEvent("popstate"));
  },
};

export const useRouter = (): typeof router => router;

function subscribeToHistory(onChange: () => void): () => void {
  addEventListener("popstate", onChange);
  return () => removeEventListener("popstate", onChange);
}

export function usePathname(): string {
  return useSyncExternalStore(subscribeToHistory, () => `/${new URLSearchParams(location.search).get("page") ?? ""}`);
}
