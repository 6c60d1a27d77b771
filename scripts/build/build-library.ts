import { mkdirSync, writeFileSync } from "node:fs";
import { CONFIG_SCHEMA } from "@/lib/core/runtime/config-schema";
import { bundleLibrary } from "@/lib/server/bundle-library";

mkdirSync("dist/library", { recursive: true });
for (const entry of ["search", "runtime"] as const) {
  const { code, types } = await bundleLibrary([entry]);
  writeFileSync(`dist/library/${entry}.js`, code);
  writeFileSync(`dist/library/${entry}.d.ts`, types);
}
writeFileSync(
  "dist/library/embedding.d.ts",
  `/** Loads the model of the search strategy "hybrid", after downloading it if it is not cached. */
export declare function loadEmbedder(): Promise<(texts: string[]) => Promise<ArrayLike<number>[]>>;
`,
);
writeFileSync("dist/library/config.schema.json", `${JSON.stringify(CONFIG_SCHEMA, null, 2)}\n`);
