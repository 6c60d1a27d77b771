import { useEffect, useRef, type RefObject } from "react";

/** Laying out more than this in a textarea freezes the page. */
const MAX_TEXTAREA_LENGTH = 30_000;

/**
 * Prevents a paste longer than `MAX_TEXTAREA_LENGTH`, and calls `onLong` with the value that the textarea would have
 * had.
 */
export function useLongPaste(onLong: (text: string) => void): RefObject<HTMLTextAreaElement | null> {
  const textareaRef = useRef<HTMLTextAreaElement>(null);
  useEffect(() => {
    const element = textareaRef.current;
    if (!element) return;
    const interceptLongInput = (event: Event, added: string | null | undefined): void => {
      if (!added || added.length <= MAX_TEXTAREA_LENGTH) return;
      event.preventDefault();
      const { value, selectionStart, selectionEnd } = element;
      onLong(value.slice(0, selectionStart) + added + value.slice(selectionEnd));
    };
    const controller = new AbortController();
    element.addEventListener(
      "paste",
      (event) => interceptLongInput(event, event.clipboardData?.getData("text")),
      controller,
    );
    element.addEventListener("beforeinput", (event) => interceptLongInput(event, event.data), controller);
    return () => controller.abort();
  }, [onLong]);
  return textareaRef;
}
