import { useRouter } from "next/navigation";
import type { ComponentProps, MouseEvent, ReactNode } from "react";
import { getBackend } from "@/lib/browser/backend/backend";
import { UNREACHABLE } from "@/lib/browser/notifications/load-failure";
import { dismissErrorsByCause, notifyError } from "@/lib/browser/notifications/toast-store";
import { PAGES, type PagePath } from "./pages";

/** Returns a function that navigates to the page `href`, or reports that the server is unreachable. */
export function useOpenPage(): (href: PagePath) => Promise<void> {
  const router = useRouter();
  return async (href) => {
    dismissErrorsByCause(UNREACHABLE);
    const errorMessage = await getBackend().checkPage(href, PAGES.find((page) => page.href === href)?.label ?? href);
    if (errorMessage) notifyError(errorMessage, undefined, UNREACHABLE);
    else router.push(href);
  };
}

/** `next/link` would add its prefetching, which no page uses, to the first page's JavaScript. */
export function PageLink({ href, onClick, ...anchor }: ComponentProps<"a"> & { href: PagePath }): ReactNode {
  const openPage = useOpenPage();
  function handleClick(event: MouseEvent<HTMLAnchorElement>): void {
    onClick?.(event);
    if (event.defaultPrevented || event.metaKey || event.ctrlKey || event.shiftKey || event.altKey) return;
    event.preventDefault();
    void openPage(href);
  }
  return <a {...anchor} href={getBackend().getPageUrl(href)} onClick={handleClick} />;
}
