import type { Page } from "playwright";
import { METHOD_IDS, METHODS } from "@/lib/core/methods/methods";
import { formatDuration, formatPlural } from "@/lib/core/util/numbers";
import type { BenchContext, Benchmark } from "./benchmark";
import { measureSteps } from "./page-timing";
import { clickButton, importTools, waitUntilSettled, withBrowser } from "./with-browser";

/** A model that supports every method. */
const MODEL = "Claude Sonnet 5";

async function benchmarkMethods({ createTools, reportResult }: BenchContext, page: Page, size: number): Promise<void> {
  async function measureClick(
    what: string,
    performClick: () => Promise<unknown>,
    selector: string,
    text?: string,
  ): Promise<void> {
    await waitUntilSettled(page, size);
    const milliseconds = await measureSteps(page, "click", performClick, [{ selector, text }]);
    reportResult({ what: `${what}, ${formatPlural(size, "tool")}`, value: formatDuration(milliseconds) });
  }
  await importTools(page, createTools(size));
  await page.getByRole("combobox", { name: "Model", exact: true }).selectOption(MODEL);
  await page.locator("[aria-label=Prompt]").fill("Merge pull request 42 in octo/app");
  for (const id of METHOD_IDS) {
    await page.getByRole("combobox", { name: "Method", exact: true }).selectOption(id);
    await measureClick(
      `Run to end, ${METHODS[id].name}`,
      () => clickButton(page, "Run to end"),
      "[aria-label=Follow-up]",
    );
  }
  await measureClick("Choose the call, to its form", () => clickButton(page, "Choose the call"), "button", "Make this");
  const decideLink = page.locator("nav a:has-text('Decide')");
  await measureClick("Open Decide", () => decideLink.click(), "[aria-label=Methods]");
}

export const benchmark: Benchmark = (context) =>
  withBrowser(async (withPage) => {
    for (const size of context.sizes) await withPage((page) => benchmarkMethods(context, page, size));
  });
