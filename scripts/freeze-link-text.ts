import { writeFileSync } from "node:fs";
import { EXAMPLE_CATALOGS } from "@/lib/core/catalog/examples/example-catalogs";
import { toSerializedForm } from "@/lib/core/document/check-playground";
import { LINK_VERSION } from "@/lib/core/document/link/link-address";
import { loadFrozenText, writeFlatJson } from "@/lib/core/document/link/link-codec";
import { packBytes } from "@/lib/core/document/link/pack-bytes";
import { createPlayground, type PlaygroundDocument } from "@/lib/core/document/playground";
import { createSimulatorSend, simulatePlayground } from "@/lib/core/document/testing/simulate-playground";
import { SURFACE_IDS } from "@/lib/core/surfaces/surface-ids";
import { createExamplePlayground } from "@/lib/features/playground/examples/create-example-playground";
import { PLAYGROUND_EXAMPLES } from "@/lib/features/playground/examples/playground-examples";

// Writes the frozen text for a new LINK_VERSION. Add it to `FROZEN` afterwards.
// It refuses to overwrite one, since every link of that version needs it.

const samples: PlaygroundDocument[] = [];
for (const entry of PLAYGROUND_EXAMPLES) samples.push(await createExamplePlayground(entry, createSimulatorSend()));
const examples = Object.values(EXAMPLE_CATALOGS).reverse();
for (const { title, prompts, upFront, load: loadCatalog } of examples) {
  const text = await loadCatalog();
  for (const surface of SURFACE_IDS) {
    for (const stream of ["on", "auto"] as const) {
      samples.push(
        await simulatePlayground(createPlayground(title, text, { prompt: prompts[0], upFront, surface, stream })),
      );
    }
    samples.push(
      await simulatePlayground(createPlayground(title, text, { prompt: prompts[0], surface, index: "names" })),
    );
  }
  for (const prompt of prompts.toReversed()) samples.push(createPlayground(title, text, { prompt, upFront }));
}

// Each long text is written once, in the sample that first has it.
const seen = new Set<string>();
const flat = samples.map((sample) => {
  const checked = toSerializedForm(sample);
  if (!checked.ok) throw new Error(checked.error);
  const texts = Object.entries(checked.value.texts).map(([name, text]) => [
    name,
    text.length > 2000 && seen.has(text) ? { $: text.length } : text,
  ]);
  for (const text of Object.values(sample.texts)) seen.add(text);
  return writeFlatJson({ ...checked.value, texts: Object.fromEntries(texts) });
});

const packed = await packBytes(await loadFrozenText(LINK_VERSION - 1), new TextEncoder().encode(flat.join("")));
const file = new URL(`../lib/core/document/frozen/link-text-${LINK_VERSION}.json`, import.meta.url);
writeFileSync(file, `${JSON.stringify(packed.match(/.{1,112}/g), null, 2)}\n`, { flag: "wx" });
