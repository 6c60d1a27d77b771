import { getPreferenceKey } from "@/lib/browser/persistence/preferences";

/** Runs before the first paint, so that a chosen theme never flashes the other one. */
export const THEME_SCRIPT = `try{document.documentElement.dataset.theme=localStorage.getItem("${getPreferenceKey("theme")}")||"system"}catch{}`;
