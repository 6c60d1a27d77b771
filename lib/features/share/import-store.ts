import { create } from "zustand";
import { notifyError } from "@/lib/browser/notifications/toast-store";

/** The dialog is open while `files` is set. They are stored here so that a drop anywhere on the page reaches it. */
export const useImport = create<{ files?: File[] }>(() => ({}));

export const closeImport = (): void => useImport.setState({ files: undefined });

/** Allows the "(1)" that a browser inserts before the last extension of a repeated download. */
const PLAYGROUND_FILE_PATTERN = /\.deferlab(?: ?\(\d+\))?\.json$/i;

async function openPlaygroundFile(file: File): Promise<void> {
  const errorMessage = await (await import("./open-shared")).openFile(file);
  if (errorMessage) throw new Error(errorMessage);
}

export function openAsPlayground(file: File): void {
  closeImport();
  openPlaygroundFile(file).catch(notifyError);
}

export const setImportFiles = (files: File[]): void => useImport.setState({ files });

/** Appends `files` to those already selected. A single `.deferlab.json` file is opened as a playground instead. */
export function openImport(files: File[] = []): void {
  const saved = files.length === 1 ? files.find(({ name }) => PLAYGROUND_FILE_PATTERN.test(name)) : undefined;
  if (saved) openAsPlayground(saved);
  else setImportFiles([...(useImport.getState().files ?? []), ...files]);
}
