import { createHash } from "node:crypto";
import { statSync } from "node:fs";
import type { Locator, Page } from "playwright";
import { DEFAULT_MODEL } from "@/lib/core/providers/baseten";
import { formatBytes, formatDuration, formatPlural } from "@/lib/core/util/numbers";
import { startEndpoint } from "@/lib/server/testing/start-endpoint";
import { computePercentile, NO_RATE_LIMITS, type BenchContext, type Benchmark } from "./benchmark";
import { measureSteps } from "./page-timing";
import { createTabUsage, getStoredByteCount, type TabUsage } from "./tab-usage";
import { clickButton, waitUntilSettled, withBrowser } from "./with-browser";

const REPLY_BYTES = 10_000;
const PASTED_TURN_BYTES = 37_500;
/** The turn numbers at which the performance targets are defined. */
const CHECKPOINT_TURNS = { base: 15, memory: 120, typing: 200, far: 500 };
const MAX_SLOWDOWN_BY_TURN: Record<number, number> = { [CHECKPOINT_TURNS.memory]: 2, [CHECKPOINT_TURNS.far]: 4 };
const TIMED_STEP_COUNT = 5;
const KEYSTROKES = 15;

const WORDS = "the order was sent to a depot and its invoice is still open so we will check each refund".split(" ");
const FOLLOW_UP = "textarea[aria-label='Follow-up']";
const getRetryButtonSelector = (turn: number): string => `button[aria-label='Retry turn ${turn}']:enabled`;

/** The text differs for each `seed`, so that texts never share a cache entry. */
function generateText(seed: string, bytes: number): string {
  const randomBytes = createHash("shake256", { outputLength: bytes }).update(seed).digest();
  return Array.from(randomBytes, (byte, index) => (index % 12 === 11 ? `${byte}.` : WORDS[byte % WORDS.length]))
    .join(" ")
    .slice(0, bytes);
}

async function sendTurn(page: Page, turn: number): Promise<void> {
  if (turn > 1) await page.locator(FOLLOW_UP).fill(`Go on with part ${turn}.`);
  const field = page.locator(turn > 1 ? FOLLOW_UP : "textarea[aria-label=Prompt]");
  await measureSteps(page, "keydown", () => field.press("Enter"), [{ selector: getRetryButtonSelector(turn) }]);
  // A blinking caret would prevent the tab from becoming idle.
  await field.blur();
}

/**
 * Measures the time from a keydown event to the next frame. Keys are sent at typing speed, so each overlaps the
 * previous key's work.
 */
async function benchmarkTyping(
  { reportResult }: BenchContext,
  page: Page,
  fieldName: string,
  field: Locator,
  turn: number,
): Promise<void> {
  await field.focus();
  const times: number[] = [];
  for (let count = 0; count < KEYSTROKES; count++) {
    times.push(await measureSteps(page, "keydown", () => page.keyboard.press(" "), []));
    await page.waitForTimeout(120);
  }
  const [median, p90] = [computePercentile(times, 0.5), computePercentile(times, 0.9)];
  reportResult({
    what: `A keystroke in ${fieldName}, ${formatPlural(turn, "turn")} (median, 90th percentile)`,
    value: `${formatDuration(median)}, ${formatDuration(p90)}`,
    ...(turn === CHECKPOINT_TURNS.typing && { target: "50 ms", met: p90 <= 50 }),
  });
}

async function benchmarkDocumentSize(
  { reportResult }: BenchContext,
  page: Page,
  tab: TabUsage,
  distinctBytes: number,
  turn: number,
): Promise<void> {
  await tab.getCpuTimeWhenIdle();
  const saved = await getStoredByteCount(page);
  await clickButton(page, "Share");
  const [download] = await Promise.all([page.waitForEvent("download"), clickButton(page, "Download")]);
  const file = statSync(await download.path()).size;
  await page.keyboard.press("Escape");
  for (const [what, bytes] of Object.entries({ "The saved document": saved, "The file": file })) {
    reportResult({
      what: `${what}, against ${formatBytes(distinctBytes)} of distinct text, turn ${turn}`,
      value: `${formatBytes(bytes)}, ${(bytes / distinctBytes).toFixed(1)} times`,
      ...(turn === CHECKPOINT_TURNS.memory && { target: "3 times", met: bytes <= 3 * distinctBytes }),
    });
  }
}

/** Steps to the last turn, measuring at each of CHECKPOINT_TURNS, capped at `context.turns`. */
async function benchmarkLongRun(context: BenchContext, page: Page, getLastRequestBytes: () => number): Promise<void> {
  const { reportResult, turns } = context;
  const clampTurn = (turn: number): number => Math.min(turn, turns);
  await page.getByRole("combobox", { name: "Endpoint" }).selectOption("baseten");
  const tab = await createTabUsage(page);
  let turn = 0;
  let base: number | undefined;
  const stepToTurn = async (last: number): Promise<void> => {
    while (turn < last) await sendTurn(page, ++turn);
  };
  async function measureStepsToTurn(last: number): Promise<void> {
    if (turn >= last) return;
    await stepToTurn(last - TIMED_STEP_COUNT);
    const times: number[] = [];
    for (let before = await tab.getCpuTimeWhenIdle(); turn < last;) {
      const after = await sendTurn(page, ++turn).then(tab.getCpuTimeWhenIdle);
      times.push(after - before);
      before = after;
    }
    const median = computePercentile(times, 0.5);
    base ??= median;
    const maxSlowdown = MAX_SLOWDOWN_BY_TURN[last];
    reportResult({
      what: `The tab's processor time for a step, median of the ${times.length} up to turn ${last}`,
      value: `${formatDuration(median)}, ${(median / base).toFixed(1)} times`,
      ...(maxSlowdown && { target: `${maxSlowdown} times`, met: median <= maxSlowdown * base }),
    });
  }

  await measureStepsToTurn(clampTurn(CHECKPOINT_TURNS.base));
  await measureStepsToTurn(clampTurn(CHECKPOINT_TURNS.memory));
  const peak = tab.getPeakBytes();
  reportResult({
    what: `The tab's peak resident memory, turn ${turn}`,
    value: peak ? formatBytes(peak) : "measured on Linux only",
    ...(peak && turn === CHECKPOINT_TURNS.memory && { target: "600 MB", met: peak <= 600e6 }),
  });
  // Runs after the peak is read, because Share also packs the entire run into a link.
  await benchmarkDocumentSize(context, page, tab, getLastRequestBytes() + REPLY_BYTES, turn);

  await stepToTurn(clampTurn(CHECKPOINT_TURNS.typing));
  await page.locator(FOLLOW_UP).fill("Go on");
  await tab.getCpuTimeWhenIdle();
  await benchmarkTyping(context, page, "the follow-up", page.locator(FOLLOW_UP), turn);
  await tab.getCpuTimeWhenIdle();
  const editor = page.getByRole("region", { name: "Inspector" }).getByRole("textbox", { name: "Request" });
  await editor.press("ControlOrMeta+End");
  await benchmarkTyping(context, page, "the editor", editor, turn);
  await clickButton(page, "Discard the draft");
  await measureStepsToTurn(clampTurn(CHECKPOINT_TURNS.far));
}

async function benchmarkOpenRequest({ reportResult, turns: maxTurns }: BenchContext, page: Page): Promise<void> {
  const turns = Math.min(CHECKPOINT_TURNS.typing, maxTurns);
  const messages = Array.from({ length: turns }, (_, index) => [
    { role: "user", content: `Go on with part ${index + 1}.` },
    { role: "assistant", content: generateText(`pasted ${index}`, PASTED_TURN_BYTES) },
  ]).flat();
  const buffer = Buffer.from(
    JSON.stringify({ model: DEFAULT_MODEL, messages: [...messages, { role: "user", content: "Sum it up." }] }),
  );
  await page.getByRole("button", { name: "Open a request" }).click();
  const chooseFile = (): Promise<void> =>
    page.getByLabel("Add files").setInputFiles({ name: "request.json", mimeType: "application/json", buffer });
  // The request's card has the last turn number only if every previous turn is listed.
  const milliseconds = await measureSteps(page, "change", chooseFile, [
    { selector: "dialog button:enabled", text: "Open", click: true },
    { selector: `article[aria-label='Turn ${turns + 1}']` },
  ]);
  reportResult({
    what: `Open a ${formatBytes(buffer.length)} request of ${formatPlural(turns, "turn")}, until all are shown`,
    value: formatDuration(milliseconds),
    ...(turns === CHECKPOINT_TURNS.typing && { target: "2 s", met: milliseconds <= 2000 }),
  });
}

export const benchmark: Benchmark = async (context) => {
  let [replies, requestBytes] = [0, 0];
  const endpoint = await startEndpoint(({ method, body }, response) => {
    endpoint.requests.length = 0;
    if (method === "GET") return response.end(JSON.stringify({ data: [{ id: DEFAULT_MODEL }] }));
    requestBytes = body.length;
    const message = { role: "assistant", content: generateText(`reply ${++replies}`, REPLY_BYTES) };
    response.setHeader("content-type", "application/json");
    response.end(JSON.stringify({ choices: [{ message, finish_reason: "stop" }] }));
  });
  const env = {
    BASETEN_BASE_URL: endpoint.url,
    BASETEN_API_KEY: "a-key-for-the-benchmark",
    DEFERLAB_LIMITS: NO_RATE_LIMITS,
  };
  await withBrowser(async (withPage, url, token) => {
    await withPage(async (page) => {
      await page.goto(`${url}/#token=${token}`).then(() => waitUntilSettled(page));
      await benchmarkLongRun(context, page, () => requestBytes);
    }, true);
    await withPage((page) => benchmarkOpenRequest(context, page));
  }, env).finally(endpoint.stop);
};
