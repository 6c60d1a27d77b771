import { useEffect, useId, useRef, type ReactNode, type RefObject, type SyntheticEvent } from "react";
import { requestConfirmation } from "@/lib/browser/notifications/toast-store";
import { IconButton } from "./button";
import { CrashBoundary } from "./pane";
import { DialogToasts } from "./toast-stack";

const WIDTHS = { small: "w-md", medium: "w-2xl", large: "w-5xl" };

interface DialogProps {
  title: string;
  onClose(): void;
  size?: keyof typeof WIDTHS;
  /**
   * Describes what closing would discard, if anything. Escape, Close and leaving the page then require confirmation.
   */
  unsaved?: string | false;
  /**
   * The error message that this dialog displays. Other operations may fail with the same message; toasts that repeat it
   * are hidden.
   */
  failure?: string;
  /** Buttons, kept in view below the scrolling body. */
  footer?: ReactNode;
  children: ReactNode;
}

/** Opens `dialog` as a modal on mount, and focuses its `data-autofocus` element. On unmount the opener gets the focus. */
export function useModal(dialog: RefObject<HTMLDialogElement | null>): void {
  useEffect(() => {
    const opener = document.activeElement;
    const region = opener?.closest("section");
    dialog.current?.showModal();
    dialog.current?.querySelector<HTMLElement>("[data-autofocus]")?.focus();
    // The dialog's action may have removed the opener, such as a tool's row.
    return () =>
      (opener instanceof HTMLElement && opener.isConnected ? opener : region?.querySelector("button"))?.focus();
  }, [dialog]);
}

/** Open for as long as it is rendered. The element marked `data-autofocus` gets the focus. */
export function Dialog({
  title,
  onClose,
  size = "medium",
  unsaved,
  failure,
  footer,
  children,
}: DialogProps): ReactNode {
  const dialog = useRef<HTMLDialogElement>(null);
  const titleId = useId();
  useModal(dialog);
  useEffect(() => {
    if (!unsaved) return;
    const confirmUnload = (event: Event): void => event.preventDefault();
    addEventListener("beforeunload", confirmUnload);
    return () => removeEventListener("beforeunload", confirmUnload);
  }, [unsaved]);

  async function requestClose(): Promise<void> {
    if (!unsaved) return onClose();
    // A browser lets a page cancel Escape only once in a row, so the dialog may need reopening.
    if (!dialog.current?.open) dialog.current?.showModal();
    if (await requestConfirmation({ title: "Discard your edit?", text: unsaved, confirm: "Discard it" })) onClose();
  }
  function onCancel(event: SyntheticEvent): void {
    if (event.target !== dialog.current || !unsaved || !event.cancelable) return;
    event.preventDefault();
    void requestClose();
  }

  return (
    <dialog
      ref={dialog}
      aria-labelledby={titleId}
      onCancel={onCancel}
      onClose={(event) => event.target === dialog.current && requestClose()}
      className={`m-auto max-h-[calc(100dvh-2rem)] max-w-[calc(100vw-1rem)] flex-col rounded-xl border bg-surface text-left text-base font-normal whitespace-normal text-ink shadow-2xl backdrop:bg-[#0b0d1266] open:flex ${WIDTHS[size]}`}
    >
      <div className="flex shrink-0 items-center justify-between gap-3 border-b py-2.5 pr-2.5 pl-4">
        <h2 id={titleId} className="truncate text-[15px] font-semibold">
          {title}
        </h2>
        <IconButton icon="close" label="Close" onClick={requestClose} />
      </div>
      <div className="flex min-h-0 flex-col gap-4 overflow-y-auto p-4 *:shrink-0">
        <CrashBoundary name={title}>{children}</CrashBoundary>
      </div>
      {footer && (
        <div className="flex shrink-0 flex-wrap items-center justify-end gap-2 border-t px-4 py-3">{footer}</div>
      )}
      <DialogToasts except={failure} />
    </dialog>
  );
}
