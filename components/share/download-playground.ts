import { downloadFile } from "@/components/ui/file-button";
import type { PlaygroundDocument } from "@/lib/core/document/playground";
import { makeFile } from "@/lib/features/share/share-actions";

export function getPlaygroundFileName({ title }: PlaygroundDocument, extension: string): string {
  const words = title.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? ["playground"];
  return [...words.join("-")].slice(0, 60).join("") + extension;
}

export async function downloadPlayground(
  playground: PlaygroundDocument,
  name = getPlaygroundFileName(playground, ".deferlab.json"),
): Promise<void> {
  const file = await makeFile(playground);
  if (!file.ok) throw new Error(`“${playground.title}” cannot be downloaded. ${file.error}`);
  downloadFile(name, file.value);
}

/** Downloads all of `playground`, unmasked. The file is not named for the title, which may quote replaced text. */
export function downloadBackup(playground: PlaygroundDocument): Promise<void> {
  return downloadPlayground(playground, `backup-${new Date().toISOString().slice(0, 10)}.deferlab.json`);
}
