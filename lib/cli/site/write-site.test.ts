import { createHash } from "node:crypto";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { writePageTemplate } from "./write-html";
import { writeSite } from "./write-site";

function createBuild() {
  const directory = mkdtempSync(join(tmpdir(), "deferlab-site-"));
  onTestFinished(() => rmSync(directory, { recursive: true }));
  const build = { manifest: { files: ["a.js"] }, scripts: ["start()"], icon: "data:," };
  writeFileSync(join(directory, "site.json"), JSON.stringify(build));
  writeFileSync(join(directory, "page-template.txt"), writePageTemplate(build, new Map([["a.js", "defineChunk()"]])));
  writeFileSync(join(directory, "THIRD-PARTY-NOTICES.txt"), "MIT");
  mkdirSync(join(directory, "manual"));
  writeFileSync(join(directory, "manual/index.html"), "Manual");
  const outputDirectory = join(directory, "output");
  return {
    outputDirectory,
    writeOutput: (basePath) =>
      writeSite({ buildDirectory: directory, publicDirectory: directory }, outputDirectory, basePath),
    readOutput: (name) => readFileSync(join(outputDirectory, name), "utf8"),
  };
}

test.each([
  [undefined, "./"],
  ["", "/"],
  ["/", "/"],
  ["deferlab", "/deferlab/"],
  ["//team/deferlab/", "/team/deferlab/"],
  ["/a b</script>", "/a%20b%3C/script%3E/"],
])("the base path %j gives the root URL %j", (basePath, rootUrl) => {
  const { writeOutput, readOutput } = createBuild();
  writeOutput(basePath);
  expect(readOutput("index.html")).toContain(`"rootUrl":"${rootUrl}"`);
  expect(readOutput("assets/a.js")).toBe("defineChunk()");
  expect(readOutput("THIRD-PARTY-NOTICES.txt")).toBe("MIT");
  expect(readOutput("manual/index.html")).toBe("Manual");
});

test("a URL is rejected as a base path", () => {
  expect(() => createBuild().writeOutput("https://example.com/deferlab")).toThrow("--base-path takes a URL path");
});

test("a file is rejected as the output directory", () => {
  const { outputDirectory, writeOutput } = createBuild();
  writeFileSync(outputDirectory, "");
  expect(writeOutput).toThrow("is a file. Choose a directory.");
});

test("inline scripts are allowed by hash, and the page template allows no connection", () => {
  const { writeOutput, readOutput } = createBuild();
  writeOutput();
  const hash = `'sha256-${createHash("sha256").update("start()").digest("base64")}'`;
  expect(readOutput("index.html")).toContain(`script-src 'self' ${hash} blob:;`);
  expect(readOutput("page-template.txt")).toContain(`script-src ${hash} blob:;`);
  expect(readOutput("page-template.txt")).toContain("connect-src 'none'");
});

test("an earlier site is replaced, and any other index.html is left unchanged", () => {
  const { outputDirectory, writeOutput, readOutput } = createBuild();
  writeOutput();
  writeOutput("/second");
  expect(readOutput("index.html")).toContain("/second/");
  writeFileSync(join(outputDirectory, "index.html"), "My home page");
  expect(writeOutput).toThrow("is not a Deferlab site");
  expect(readOutput("index.html")).toBe("My home page");
});
