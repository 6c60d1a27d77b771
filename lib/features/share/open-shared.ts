import { create } from "zustand";
import { selectEndpoint } from "@/lib/browser/backend/endpoint-store";
import { notifyError, showToast } from "@/lib/browser/notifications/toast-store";
import { flushPendingSaves } from "@/lib/browser/persistence/pending-save";
import { changeView, openPlayground, usePlayground } from "@/lib/browser/persistence/playground-store";
import { readTabSession } from "@/lib/browser/persistence/preferences";
import { isLinkFragment } from "@/lib/core/document/link/link-address";
import type { PlaygroundDocument } from "@/lib/core/document/playground";
import { toStoredForm } from "@/lib/core/document/stored-form";
import { SIMULATOR_ID } from "@/lib/core/transport/endpoints";
import { hashText } from "@/lib/core/util/ids";
import { fail, getErrorMessage, ok, type Result } from "@/lib/core/util/result";
import { getActiveSlot, openWithOrigin } from "@/lib/features/playground/saved/autosave";
import { openLastPlayground } from "@/lib/features/playground/saved/open-saved";
import { loadJobs } from "@/lib/features/worker-client";

/** While `link` is set, its status replaces the page: first as opening, then with `failure` if it cannot be opened. */
export const useLinkStatus = create<{ link?: { failure?: string } }>(() => ({}));

/** Ignores trailing punctuation, which chat programs include in a URL. */
const getShortLinkId = (): string | undefined => /^\/s\/([a-z\d]*)/i.exec(location.pathname)?.[1];

/** The fragment that a downloaded page contains, until it is opened. It is treated as if it were in the URL. */
let bundledLink: string | undefined;

export function setBundledLink(fragment: string | undefined): void {
  const [navigation] = performance.getEntriesByType("navigation") as PerformanceNavigationTiming[];
  // A reload keeps the reader's saved changes.
  if (navigation?.type !== "reload" || readTabSession()?.id === undefined) bundledLink = fragment;
}

const getLinkFragment = (): string | undefined => (isLinkFragment(location.hash) ? location.hash : bundledLink);

export const hasLinkInUrl = (): boolean => getLinkFragment() !== undefined || getShortLinkId() !== undefined;

/** Once the playground is saved, a reload must open the saved version and not the link again. */
function clearLinkFromUrl(): void {
  bundledLink = undefined;
  const url = getShortLinkId() === undefined ? location.href.replace(/#.*/, "") : "/";
  if (hasLinkInUrl()) history.replaceState(null, "", url);
}

/**
 * Deserializing a large playground from the worker is already a long task, so rendering is deferred to the next one.
 */
function resolveInNextTask<Value>(value: Value): Promise<Value> {
  return new Promise((resolve) => setTimeout(resolve, 0, value));
}

/**
 * Opens `playground` without replacing the recipient's work, and selects the simulator, so that one click cannot send
 * an untrusted request with an API key.
 */
async function openSharedPlayground(playground: PlaygroundDocument): Promise<void> {
  void selectEndpoint(SIMULATOR_ID);
  const hadWork = getActiveSlot()?.listed;
  openWithOrigin({ source: hashText(playground.title + toStoredForm(playground).fields) }, playground);
  if (hadWork) showToast({ text: `Opened “${playground.title}”. What you had open is under Saved.` });
  await getActiveSlot()?.save();
}

async function readLinkInUrl(): Promise<Result<PlaygroundDocument>> {
  const inlineFragment = getLinkFragment();
  const fragment = inlineFragment
    ? ok(inlineFragment)
    : await (await import("./share-actions")).readShortLink(getShortLinkId() ?? "");
  return fragment.ok ? (await loadJobs("document")).openLink(fragment.value).then(resolveInNextTask) : fragment;
}

async function openLinkInUrl(pendingSavesFlushed?: Promise<unknown>): Promise<void> {
  // The Back button can remove a link from the URL.
  if (!hasLinkInUrl()) return useLinkStatus.getState().link && leaveLink();
  // Present would cover the link's status message.
  changeView({ present: null });
  const link = {};
  useLinkStatus.setState({ link });
  const [result] = await Promise.all([
    readLinkInUrl().catch((error: unknown) => fail(getErrorMessage(error))),
    pendingSavesFlushed,
  ]);
  if (useLinkStatus.getState().link !== link) return;
  if (!result.ok) return useLinkStatus.setState({ link: { failure: result.error } });
  const url = location.href;
  await openSharedPlayground(result.value);
  if (location.href === url && !getActiveSlot()?.failure) clearLinkFromUrl();
}

/** Opens the link in the URL, and any that is pasted there later. */
export function watchUrlForLinks(): void {
  if (hasLinkInUrl()) openLinkInUrl(flushPendingSaves()).catch(notifyError);
  addEventListener("hashchange", () => openLinkInUrl().catch(notifyError));
  usePlayground.subscribe((state, previous) => {
    if (state.opened === previous.opened) return;
    if (useLinkStatus.getState().link?.failure) clearLinkFromUrl();
    useLinkStatus.setState({ link: undefined });
  });
}

/** Opens the link in the URL without using storage, and leaves it in the URL. */
export async function openLinkWithoutSaving(): Promise<void> {
  const result = await readLinkInUrl();
  useLinkStatus.setState({ link: result.ok ? undefined : { failure: result.error } });
  if (result.ok) openPlayground(result.value);
}

/** Dismisses a link that failed to open, and returns to the previous playground. */
export async function leaveLink(): Promise<void> {
  clearLinkFromUrl();
  if (getActiveSlot()) useLinkStatus.setState({ link: undefined });
  else await openLastPlayground();
}

/** Resolves to an error message if `file` cannot be opened. */
export async function openFile(file: File): Promise<string | undefined> {
  const result = await (await loadJobs("document")).openFile(file).then(resolveInNextTask);
  if (!result.ok) return `${file.name} cannot be opened. ${result.error}`;
  await openSharedPlayground(result.value);
}
