import { usePathname } from "next/navigation";
import type { ReactNode } from "react";
import { PageLink } from "./page-link";
import { PAGES } from "./pages";
import { Toolbar } from "./toolbar";

export function TopBar(): ReactNode {
  const path = usePathname();
  const currentStage = PAGES.find(({ href }) => href === path)?.stage;
  const pages = PAGES.filter(({ href, stage }) => href === stage || stage === currentStage);
  return (
    <header className="flex shrink-0 flex-wrap items-center gap-x-5 border-b px-4 max-lg:px-3">
      <p className="flex h-[47px] items-center gap-2 text-[15px] font-semibold">
        <svg viewBox="0 0 20 20" aria-hidden className="size-5">
          <rect y="1" width="20" height="5" rx="2.5" className="fill-up-front" />
          <rect y="7.5" width="13" height="5" rx="2.5" className="fill-loaded" />
          <rect y="14" width="20" height="5" rx="2.5" className="fill-every-tool" />
        </svg>
        <span className="max-sm:sr-only">Deferlab</span>
      </p>
      <nav aria-label="Pages" className="flex overflow-x-auto sm:gap-0.5 max-lg:order-last max-lg:w-full max-lg:pb-1.5">
        {pages.map(({ href, label }) => (
          <PageLink
            key={href}
            href={href}
            aria-current={path === href ? "page" : undefined}
            className="rounded-lg px-2.5 py-1.5 whitespace-nowrap text-muted -outline-offset-2 hover:text-ink aria-[current]:bg-fill aria-[current]:font-medium aria-[current]:text-ink max-sm:grow max-sm:px-0.5 max-sm:text-center max-sm:text-xs min-[360px]:max-sm:text-sm"
          >
            {label}
          </PageLink>
        ))}
      </nav>
      <Toolbar />
    </header>
  );
}
