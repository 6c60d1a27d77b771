// As on the command line, a directory expands to the files in it at any depth, excluding hidden ones.

const isVisibleName = (name: string): boolean => !name.startsWith(".");

/**
 * A file needs its path, so that a request is not paired with a response from another directory. Wrapping it is slow, so
 * that is done only if it lacks `webkitRelativePath`.
 */
const withPath = (file: File, path: string): File =>
  file.webkitRelativePath ? file : new File([file], path, { lastModified: file.lastModified });

async function readEntryFiles(entry: FileSystemEntry): Promise<File[]> {
  if (entry.isFile) {
    const file = await new Promise<File>((resolve, reject) => (entry as FileSystemFileEntry).file(resolve, reject));
    return [withPath(file, entry.fullPath.slice(1))];
  }
  const reader = (entry as FileSystemDirectoryEntry).createReader();
  const lists: File[][] = [];
  for (;;) {
    const batch = await new Promise<FileSystemEntry[]>((resolve, reject) => reader.readEntries(resolve, reject));
    if (batch.length === 0) return lists.flat();
    lists.push(...(await Promise.all(batch.filter(({ name }) => isVisibleName(name)).map(readEntryFiles))));
  }
}

export async function readDroppedFiles({ items }: DataTransfer): Promise<File[]> {
  // `items` is readable only until the event handler returns.
  const dropped = [...items].map((item) => ({ entry: item.webkitGetAsEntry(), file: item.getAsFile() }));
  const lists = dropped.map(async ({ entry, file }) => (entry?.isDirectory ? readEntryFiles(entry) : (file ?? [])));
  return (await Promise.all(lists)).flat();
}

export function chooseFiles(kind: "files" | "directory", onFiles: (files: File[]) => void): void {
  const input = document.createElement("input");
  Object.assign(input, { type: "file", multiple: true, webkitdirectory: kind === "directory" });
  input.onchange = () =>
    onFiles(
      [...(input.files ?? [])].filter(({ webkitRelativePath }) =>
        webkitRelativePath.split("/").slice(1).every(isVisibleName),
      ),
    );
  input.click();
}
