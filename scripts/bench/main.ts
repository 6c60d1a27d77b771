import { readdirSync, readFileSync } from "node:fs";
import { cpus } from "node:os";
import { join, resolve } from "node:path";
import { parseArgs } from "node:util";
import { readCatalogText } from "@/lib/core/catalog/catalog-text";
import type { Tool } from "@/lib/core/catalog/tool";
import type { Benchmark, BenchResult } from "./benchmark";

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    only: { type: "string" },
    sizes: { type: "string", default: "100,1000,10000" },
    turns: { type: "string", default: "500" },
  },
});
const names = readdirSync(new URL(".", import.meta.url)).flatMap((file) => /^(.+)\.bench\.ts$/.exec(file)?.[1] ?? []);
if (!positionals[0]) {
  console.error(
    `Usage: npm run bench -- DATA_DIRECTORY [--only ${names.join(",")}] [--sizes 100,1000,10000] [--turns 500]`,
  );
  process.exit(2);
}
const dataDirectory = resolve(positionals[0]);
const github = readCatalogText(readFileSync(join(dataDirectory, "catalogs/github.json"), "utf8"));

/** Copies differ in name and description, so that they never share a cache entry. */
function createTools(count: number): Tool[] {
  return Array.from({ length: count }, (_, index) => {
    const { name, description, parameters } = github[index % github.length] as Tool;
    const copy = Math.floor(index / github.length);
    const server = `site${copy}`;
    if (copy === 0) return { name, description, parameters, server };
    return {
      name: `${server}_${name}`,
      description: `${description} On ${server}.`,
      parameters: { ...parameters },
      server,
    };
  });
}

function reportResult({ what, value, peer, target, met }: BenchResult): void {
  const goal = target ? `${target}${met === undefined ? "" : met ? ": met" : ": MISSED"}` : "";
  console.log(`| ${what} | ${value} | ${peer ?? ""} | ${goal} |`);
}

console.log(`Node ${process.version}, ${cpus().length} × ${cpus()[0]?.model}`);
for (const name of values.only?.split(",") ?? names) {
  console.log(`\n### ${name}\n\n| What | Deferlab | Peer | Target |\n| --- | --- | --- | --- |`);
  const { benchmark } = (await import(`./${name}.bench.ts`)) as { benchmark: Benchmark };
  await benchmark({
    dataDirectory,
    sizes: values.sizes.split(",").map(Number),
    turns: Number(values.turns),
    createTools,
    reportResult,
  });
}
