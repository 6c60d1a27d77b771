import { execFile } from "node:child_process";
import { resolve } from "node:path";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { DEFERLAB_COMMAND, getCleanEnvironment } from "@/e2e/start-app";

const PROXY_VARIABLES = Object.entries(process.env).filter(([name]) => /^(HTTPS?|ALL)_PROXY$/i.test(name));
// The model is downloaded into this directory once.
const env = {
  ...getCleanEnvironment(),
  ...Object.fromEntries(PROXY_VARIABLES),
  DEFERLAB_DATA_DIR: resolve("node_modules/.cache/deferlab-hybrid"),
};

async function searchCatalog(strategy, queries) {
  const [command, script] = DEFERLAB_COMMAND;
  const args = [script, "search", "lib/core/catalog/examples/company-1.json", "--json", "--strategy", strategy];
  const { stdout } = await promisify(execFile)(command, [...args, ...queries.flatMap((query) => ["--query", query])], {
    env,
  });
  return stdout
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line).tools);
}

test("the real model finds a paraphrase that the lexical ranking misses, and loads nothing where no tool fits", async () => {
  const queries = ["the site is broken, wake an engineer", "pancake recipe"];
  expect((await searchCatalog("deferlab", queries))[0]).not.toContain("declare_incident");
  expect(await searchCatalog("hybrid", queries)).toEqual([expect.arrayContaining(["declare_incident"]), []]);
});

test("the runtime with deferlab/embedding loads the same tools as the command", async () => {
  const queries = ["the site is broken, wake an engineer", "reorder from supplier", "is checkout up"];
  const program = `import { loadEmbedder } from "deferlab/embedding";
    import { createDeferral } from "deferlab/runtime";
    import catalog from "./lib/core/catalog/examples/company-1.json" with { type: "json" };
    const tools = catalog.tools ?? catalog;
    const servers = {};
    for (const { name, server } of tools) if (server) (servers[server] ??= []).push(name);
    const config = { surface: "messages", servers, search: { strategy: "hybrid" } };
    const deferral = await createDeferral(tools, config, { embed: await loadEmbedder() });
    const results = await Array.fromAsync(${JSON.stringify(queries)}, (query) =>
      deferral.resolveToolCall({ type: "tool_use", id: "a", name: "tool_search", input: { query } }, []));
    console.log(JSON.stringify(results.map(({ item }) => item.content.map(({ tool_name }) => tool_name))));`;
  const { stdout } = await promisify(execFile)(process.execPath, ["--input-type=module", "--eval", program], { env });
  expect(JSON.parse(stdout)).toEqual(await searchCatalog("hybrid", queries));
});
