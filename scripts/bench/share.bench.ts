import { readFileSync } from "node:fs";
import { join } from "node:path";
import { deflateSync } from "node:zlib";
import type { Page } from "playwright";
import { readCatalogText, writeCatalogText } from "@/lib/core/catalog/catalog-text";
import { EXAMPLE_CATALOGS } from "@/lib/core/catalog/examples/example-catalogs";
import { writeFile } from "@/lib/core/document/file-codec";
import { joinBytes, toBase64Url, writeVarints } from "@/lib/core/document/link/byte-delta";
import { writeLink } from "@/lib/core/document/link/link-codec";
import { createPlayground, type PlaygroundDocument } from "@/lib/core/document/playground";
import { simulatePlayground } from "@/lib/core/document/testing/simulate-playground";
import type { Setup } from "@/lib/core/run/setup";
import { SURFACE_IDS } from "@/lib/core/surfaces/surface-ids";
import { getByteLength, LIMITS } from "@/lib/core/util/limits";
import { formatCount, formatDuration, formatPlural } from "@/lib/core/util/numbers";
import type { Result } from "@/lib/core/util/result";
import type { BenchContext, Benchmark } from "./benchmark";
import { measureLongestTask, measureSteps, type WaitStep } from "./page-timing";
import { clickButton, waitUntilSettled, withBrowser } from "./with-browser";

const ADDRESS = "http://127.0.0.1:3000/";
const PROMPT = "Merge pull request 42 in octo/app";
const LAST_TURN: WaitStep[] = [{ selector: "article[aria-label='Turn 3']" }];

function unwrapText(result: Result<string>): string {
  if (!result.ok) throw new Error(result.error);
  return result.value;
}

async function benchmarkLinkLengths({ dataDirectory, reportResult }: BenchContext): Promise<void> {
  const { title, prompts, upFront, load: loadCatalog } = EXAMPLE_CATALOGS.company;
  const company = await loadCatalog();
  const github = writeCatalogText(readCatalogText(readFileSync(join(dataDirectory, "catalogs/github.json"), "utf8")));
  // The frozen text contains a run of the first prompt, which would make the link unrealistically short.
  const createExamplePlayground = (setup: Partial<Setup>): PlaygroundDocument =>
    createPlayground(title, company, { prompt: prompts[5], upFront, ...setup });
  const createGitHubPlayground = (setup: Partial<Setup>): PlaygroundDocument =>
    createPlayground("GitHub", github, { prompt: PROMPT, ...setup });

  const cases: [
    what: string,
    maxLength: number,
    buildPlayground: (setup: Partial<Setup>) => PlaygroundDocument | Promise<PlaygroundDocument>,
  ][] = [
    ["an example's setup", 200, createExamplePlayground],
    ["three turns on an example", 4000, (setup) => simulatePlayground(createExamplePlayground(setup))],
    [
      "three streamed turns on an example",
      4000,
      (setup) => simulatePlayground(createExamplePlayground({ ...setup, stream: "on" })),
    ],
    ["three turns on GitHub's tools", 45_000, (setup) => simulatePlayground(createGitHubPlayground(setup))],
    [
      "three streamed turns on GitHub's tools",
      45_000,
      (setup) => simulatePlayground(createGitHubPlayground({ ...setup, stream: "on" })),
    ],
  ];
  for (const [what, maxLength, buildPlayground] of cases) {
    const sizes: number[] = [];
    for (const surface of SURFACE_IDS)
      sizes.push((ADDRESS + unwrapText(await writeLink(await buildPlayground({ surface })))).length);
    reportResult({
      what: `Characters in a link to ${what} (Chat Completions, Messages, Responses)`,
      value: sizes.map(formatCount).join("; "),
      target: formatCount(maxLength),
      met: Math.max(...sizes) < maxLength,
    });
  }
}

const measureOpenLink = (page: Page, fragment: string, steps: WaitStep[]): Promise<number> =>
  measureSteps(page, "hashchange", () => page.evaluate((hash) => void (location.hash = hash), fragment), steps);

async function benchmarkSharing({ createTools, reportResult }: BenchContext, page: Page, size: number): Promise<void> {
  const catalog = writeCatalogText(createTools(size));
  const playground = await simulatePlayground(createPlayground("Bench", catalog, { prompt: PROMPT }));
  const fragment = unwrapText(await writeLink(playground));
  const label = `three turns, ${formatPlural(size, "tool")}`;
  const sizeRatio = getByteLength(unwrapText(writeFile(playground))) / getByteLength(catalog);
  const target = size >= 10_000 ? { target: "2.2 times", met: sizeRatio < 2.2 } : {};
  reportResult({ what: `The file, ${label}`, value: `${sizeRatio.toFixed(2)} times the catalog`, ...target });

  const actions: Record<string, () => Promise<number>> = {
    "Open a link": () => measureOpenLink(page, fragment, LAST_TURN),
    "Make a link": () =>
      measureSteps(page, "click", () => clickButton(page, "Share"), [{ selector: "dialog input[readonly]" }]),
    async "Download the file"() {
      const start = performance.now();
      await Promise.all([page.waitForEvent("download"), clickButton(page, "Download")]);
      return performance.now() - start;
    },
    async Reload() {
      const start = performance.now();
      await page.reload();
      await page.locator("article[aria-label='Turn 3']").waitFor();
      return performance.now() - start;
    },
  };
  for (const [what, performAction] of Object.entries(actions)) {
    let milliseconds = 0;
    const task = await measureLongestTask(page, async () => (milliseconds = await performAction()));
    reportResult({
      what: `${what}, ${label}`,
      value: `${formatDuration(milliseconds)}; longest task ${formatDuration(task.milliseconds)} (processor: ${formatDuration(task.cpuMilliseconds)})`,
      target: "no task over 200 ms",
      met: task.milliseconds <= 200,
    });
    await waitUntilSettled(page, size);
  }
}

async function benchmarkRejection({ reportResult }: BenchContext, page: Page): Promise<void> {
  const size = LIMITS.documentBytes * 1.1;
  const stream = deflateSync(new Uint8Array(Math.round(size)));
  // The second is the worst case: data is inflated up to the limit before the declared length is found to be wrong.
  const declaredLengths = {
    "its true length": Math.round(size),
    "a false length just within it": LIMITS.documentBytes,
  };
  for (const [what, length] of Object.entries(declaredLengths)) {
    const fragment = `#v1.${toBase64Url(joinBytes([writeVarints([length]), stream]))}`;
    const milliseconds = await measureOpenLink(page, fragment, [{ selector: "main [role=alert]" }]);
    reportResult({
      what: `Refuse a link that inflates past the limit and states ${what}`,
      value: formatDuration(milliseconds),
      target: "1 s",
      met: milliseconds < 1000,
    });
    await page.goBack();
    await page.locator(".view-lines").first().waitFor();
  }
}

export const benchmark: Benchmark = async (context) => {
  await benchmarkLinkLengths(context);
  await withBrowser(async (withPage) => {
    for (const size of context.sizes) await withPage((page) => benchmarkSharing(context, page, size));
    await withPage((page) => benchmarkRejection(context, page));
  });
};
