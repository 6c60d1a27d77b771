import { create } from "zustand";
import { usePlayground } from "@/lib/browser/persistence/playground-store";
import { getErrorMessage, isLoadFailure } from "@/lib/core/util/result";
import { explainFailure, retryDownloads, UNREACHABLE } from "./load-failure";

export interface Toast {
  text: string;
  /** An error has no timeout: it stays until it is dismissed. */
  tone?: "error";
  action?: { label: string; run(): void };
  /**
   * Any value that identifies the toast's subject. A later toast with the same `cause` replaces it, and
   * `dismissErrorsByCause` removes it.
   */
  cause?: unknown;
}

export interface ActiveToast extends Toast {
  id: number;
}

/** An open dialog, which shows the toasts whose id is greater than `after`. */
export interface ToastLayer {
  after: number;
}

export interface ConfirmationRequest {
  title: string;
  text: string;
  /** The label of the confirm button. */
  confirm: string;
}

interface ToastState {
  toasts: ActiveToast[];
  layers: ToastLayer[];
  confirmation?: ConfirmationRequest & { answer(confirmed: boolean): void };
}

const TOAST_DURATION_MILLISECONDS = { plain: 5000, withAction: 12_000 };

export const useToasts = create<ToastState>(() => ({ toasts: [], layers: [] }));

let lastToastId = 0;
let pausedUntil = 0;

export function dismissToast(id: number): void {
  useToasts.setState(({ toasts }) => ({ toasts: toasts.filter((toast) => toast.id !== id) }));
}

export function dismissErrorsByCause(cause: unknown): void {
  for (const toast of useToasts.getState().toasts) if (toast.cause === cause) dismissToast(toast.id);
}

/** Called on pointer movement over the toasts, since dismissing one would shift the others under the pointer. */
export function pauseToastTimeouts(): void {
  pausedUntil = Date.now() + TOAST_DURATION_MILLISECONDS.plain;
}

function scheduleDismissal(id: number, milliseconds: number): void {
  setTimeout(
    () => (pausedUntil > Date.now() ? scheduleDismissal(id, pausedUntil - Date.now()) : dismissToast(id)),
    milliseconds,
  );
}

/** Returns the function that closes `layer`. */
export function openLayer(layer: ToastLayer): () => void {
  layer.after = lastToastId;
  useToasts.setState(({ layers }) => ({ layers: [...layers, layer] }));
  return () => useToasts.setState(({ layers }) => ({ layers: layers.filter((other) => other !== layer) }));
}

export function showToast({ text, cause = text, ...rest }: Toast): number {
  const id = ++lastToastId;
  useToasts.setState(({ toasts }) => ({
    toasts: [...toasts.filter((other) => other.cause !== cause), { ...rest, text, cause, id }],
  }));
  if (!rest.tone) scheduleDismissal(id, TOAST_DURATION_MILLISECONDS[rest.action ? "withAction" : "plain"]);
  return id;
}

/** Offers to undo a change for as long as this playground stays open. For the document, see `changeUndoably`. */
export function notifyUndoable(text: string, undo: () => void): void {
  showToast({ text, cause: undo, action: { label: "Undo", run: undo } });
}

usePlayground.subscribe((state, previous) => {
  if (state.opened === previous.opened) return;
  for (const { id, action } of useToasts.getState().toasts) if (action?.label === "Undo") dismissToast(id);
});

const reloadPage = (): void => location.reload();

/** With `retry`, the toast has a Retry button, and `cause` defaults to that function. */
export function notifyError(error: unknown, retry?: () => void, cause: unknown = retry): void {
  const toast = { text: getErrorMessage(error), tone: "error", cause } as const;
  const retryAction = isLoadFailure(error) ? () => (retry?.(), retryDownloads()) : retry;
  const id = showToast({ ...toast, action: retry && retryAction && { label: "Retry", run: retryAction } });
  void explainFailure(error).then(({ text, remedy }) => {
    if (remedy !== "Reload" || !useToasts.getState().toasts.some((active) => active.id === id)) return;
    dismissToast(id);
    showToast({ text, tone: "error", action: { label: remedy, run: reloadPage } });
  });
}

/**
 * Runs every toast's Retry action after the network recovers. No operation that sends to a model offers Retry in a
 * toast.
 */
export function retryFailures(): void {
  const failed = useToasts.getState().toasts.filter(({ action }) => action?.label === "Retry");
  for (const { id, action } of failed) {
    dismissToast(id);
    action?.run();
  }
  dismissErrorsByCause(UNREACHABLE);
  retryDownloads();
}

export function requestConfirmation(confirmation: ConfirmationRequest): Promise<boolean> {
  useToasts.getState().confirmation?.answer(false);
  return new Promise((resolve) => {
    const resolveConfirmation = (confirmed: boolean): void => {
      useToasts.setState({ confirmation: undefined });
      resolve(confirmed);
    };
    useToasts.setState({ confirmation: { ...confirmation, answer: resolveConfirmation } });
  });
}
