import { writeFileSync } from "node:fs";
import { writeFile } from "@/lib/core/document/file-codec";
import { writeLink } from "@/lib/core/document/link/link-codec";
import { FORMAT_VERSION } from "@/lib/core/document/playground";
import { toStoredForm } from "@/lib/core/document/stored-form";
import { createFullPlayground } from "@/lib/core/document/testing/full-playground";
import type { Result } from "@/lib/core/util/result";

// Writes the golden files of the current format. Run it only while that format is unreleased.

function writeGoldenFile(name: string, text: Result<string> | string): void {
  if (typeof text !== "string" && !text.ok) throw new Error(text.error);
  const file = new URL(`../lib/core/document/golden/format-${FORMAT_VERSION}.${name}`, import.meta.url);
  writeFileSync(file, typeof text === "string" ? text : text.value);
}

const playground = await createFullPlayground();
const { fields, parts } = toStoredForm(playground);
// The texts are omitted because the deferlab.json golden file contains them.
const nonTextParts = Object.fromEntries(Object.entries(parts).filter(([id]) => !(id in playground.texts)));

writeGoldenFile("deferlab.json", writeFile(playground));
writeGoldenFile("link.txt", await writeLink(playground));
writeGoldenFile("stored.json", `${JSON.stringify({ fields, parts: nonTextParts }, null, 2)}\n`);
