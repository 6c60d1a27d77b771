import { create } from "zustand";
import { readPreference, writePreference } from "@/lib/browser/persistence/preferences";
import { useCallback, useSyncExternalStore } from "react";

export type Theme = "system" | "light" | "dark";

const useTheme = create<{ theme: string }>(() => ({ theme: readPreference("theme") ?? "system" }));

export function setTheme(theme: Theme): void {
  document.documentElement.dataset.theme = theme;
  writePreference("theme", theme);
  useTheme.setState({ theme });
}

/** For components that cannot use the CSS variables, such as Monaco. */
export function useIsDark(): boolean {
  const { theme } = useTheme();
  const systemIsDark = useMediaQuery("(prefers-color-scheme: dark)", false);
  return theme === "dark" || (theme !== "light" && systemIsDark);
}

/** `serverValue` is returned during prerendering and hydration. */
export function useMediaQuery(query: string, serverValue: boolean): boolean {
  const subscribe = useCallback(
    (notify: () => void) => {
      const list = matchMedia(query);
      list.addEventListener("change", notify);
      return () => list.removeEventListener("change", notify);
    },
    [query],
  );
  return useSyncExternalStore(
    subscribe,
    () => matchMedia(query).matches,
    () => serverValue,
  );
}
