import { useRef, type ChangeEvent, type ReactNode } from "react";
import { Button, IconButton, type ButtonProps } from "./button";

function takeFiles({ target }: ChangeEvent<HTMLInputElement>): File[] {
  const files = [...(target.files ?? [])];
  // Reset, so that the same file can be selected again after it is fixed.
  target.value = "";
  return files;
}

/** A file input that looks like a button, and takes any number of files. */
export function FileButton({ onFiles, children }: { onFiles(files: File[]): void; children: ReactNode }): ReactNode {
  return (
    <label className="relative inline-flex h-8 items-center rounded-lg border border-edge px-2.5 font-medium outline-offset-1 outline-up-front hover:bg-sunken has-focus-visible:outline-2">
      {children}
      <input
        type="file"
        multiple
        className="absolute inset-0 size-full cursor-pointer text-[0px] opacity-0"
        onChange={(event) => event.target.files?.length && onFiles(takeFiles(event))}
      />
    </label>
  );
}

interface OneFileButtonProps extends ButtonProps {
  /** The accessible name of the hidden input. */
  label: string;
  accept?: string;
  onFile(file: File): void;
}

export function OneFileButton({ label, accept, onFile, ...button }: OneFileButtonProps): ReactNode {
  const input = useRef<HTMLInputElement>(null);
  return (
    <>
      <Button onClick={() => input.current?.click()} {...button} />
      <input
        ref={input}
        hidden
        type="file"
        aria-label={label}
        accept={accept}
        onChange={(event) => takeFiles(event).forEach((file) => onFile(file))}
      />
    </>
  );
}

/** A removable list item. */
export function Chip({ label, onRemove }: { label: string; onRemove(): void }): ReactNode {
  return (
    <li className="flex min-w-0 items-center gap-1 rounded-md bg-fill pl-2 text-sm">
      <span className="truncate">{label}</span>
      <IconButton icon="close" small label={`Remove ${label}`} onClick={onRemove} />
    </li>
  );
}

export function downloadFile(name: string, content: BlobPart, type = "application/json"): void {
  const href = URL.createObjectURL(new Blob([content], { type }));
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
