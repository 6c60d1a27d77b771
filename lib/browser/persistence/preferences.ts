import { withKnownTabs, type View } from "@/lib/core/document/playground";

/** Per-browser settings, never part of a document. If storage is blocked, they are not persisted. */
type Preference =
  | "token"
  | "endpoint"
  | "theme"
  | "playground"
  | "short-links"
  | "recordings"
  | "unfinished-calls"
  | `layout-${string}`;

export const getPreferenceKey = (name: Preference): string => `deferlab:${name}`;

export function readPreference(name: Preference): string | undefined {
  // Node prints a warning when server rendering reads localStorage.
  if (typeof window === "undefined") return undefined;
  try {
    return localStorage.getItem(getPreferenceKey(name)) ?? undefined;
  } catch {
    return undefined;
  }
}

export function writePreference(name: Preference, value: string): void {
  try {
    localStorage.setItem(getPreferenceKey(name), value);
  } catch {
    // The choice still applies to this session.
  }
}

/** This tab's playground and view, restored after a reload. Without `id`, the playground is the default example. */
interface TabSession {
  id?: string;
  /** Also stored here, since two tabs on one playground each have their own view. */
  view: View;
}

type SessionItem = "tab" | "pending-edits" | "served" | "servers";

/** A JSON value that lasts for the tab, through reloads. Undefined if it is missing, or if storage is blocked. */
export function readSessionItem<Value>(name: SessionItem): Value | undefined {
  try {
    return (JSON.parse(sessionStorage.getItem(`deferlab:${name}`) ?? "null") as Value | null) ?? undefined;
  } catch {
    return undefined;
  }
}

export function writeSessionItem(name: SessionItem, value: unknown): void {
  try {
    sessionStorage.setItem(`deferlab:${name}`, JSON.stringify(value));
  } catch {
    // If storage is blocked, saving fails too and reports the error.
  }
}

export function readTabSession(): TabSession | undefined {
  const session = readSessionItem<TabSession>("tab");
  return session?.view && { ...session, view: withKnownTabs(session.view) };
}
