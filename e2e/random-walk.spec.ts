import * as fc from "fast-check";
import { expect, test } from "./fixtures";
import {
  getButton,
  getPromptInput,
  getRegion,
  importCatalog,
  openApp,
  recordRequests,
  typeInRequest,
} from "./playground";
import { closeDialog, createShareLink, getTextbox, readStoredRows } from "./sharing";

const STEP_COUNT = 45;
const PROMPTS = [
  "Refund the duplicate charge on order 4812.",
  "Weather in Tokyo and Paris",
  "Order a pizza",
  "",
  "</script> 天气",
];
const EDITS = ['"seed": 9223372036854775807,', "{oops", '"stream": true,', '"tool_choice": "none",'];
const createCatalogText = (count) =>
  JSON.stringify(
    ["get_weather", "create_refund", "__proto__", "list_files"]
      .slice(0, count)
      .map((name) => ({ name, description: name.replace("_", " ") })),
  );

const pickItem = (list, randomValue) => list[randomValue % list.length];

/** The screen briefly lags the document, so a counted element may be gone before the click; it then counts again. */
function clickRandomMatch(locator, randomValue) {
  return expect(async () => {
    const count = await locator.count();
    if (count > 0) await locator.nth(randomValue % count).click({ timeout: 10_000 });
  }).toPass({ timeout: 40_000 });
}

const clickIfEnabled = (page, name) =>
  clickRandomMatch(page.getByRole("button", { name, exact: true, disabled: false }), 0);

const ACTIONS = {
  step: (page) => clickIfEnabled(page, "Step"),
  "step again": (page) => clickIfEnabled(page, "Step"),
  run: (page) => clickIfEnabled(page, "Run to end"),
  async stop(page) {
    await page.keyboard.press("ControlOrMeta+Shift+Enter");
    await page.keyboard.press("ControlOrMeta+.");
  },
  async import(page, randomValue) {
    // After a manual edit the import asks for confirmation; the `surface` action covers that dialog.
    await getButton(page, "Start over").click();
    await importCatalog(page, createCatalogText(1 + (randomValue % 4)));
  },
  toggle: (page, randomValue) =>
    clickRandomMatch(
      getRegion(page, "Catalog").getByRole("button", { name: /: (deferred|up front|loaded)$/ }),
      randomValue % 8,
    ),
  prompt: (page, randomValue) => getPromptInput(page).fill(pickItem(PROMPTS, randomValue)),
  surface: (page, randomValue) =>
    clickRandomMatch(page.getByRole("radiogroup", { name: "Surface" }).getByRole("radio"), randomValue),
  model: (page, randomValue) =>
    page.getByRole("combobox", { name: "Model", exact: true }).selectOption({ index: randomValue % 12 }),
  async edit(page, randomValue) {
    await page.getByRole("tab", { name: "Request", exact: true }).click();
    await typeInRequest(page, 2, pickItem(EDITS, randomValue));
  },
  tick: (page, randomValue) =>
    clickRandomMatch(getRegion(page, "Run").getByRole("checkbox", { disabled: false }), randomValue),
  retry: (page, randomValue) => clickRandomMatch(page.getByRole("button", { name: /^Retry turn/ }), randomValue),
  select: (page, randomValue) =>
    clickRandomMatch(
      getRegion(page, "Run").getByRole("article").locator("button:first-child:not([data-action])"),
      randomValue,
    ),
  branch: (page, randomValue) => clickIfEnabled(page, pickItem(["Previous branch", "Next branch"], randomValue)),
  async runs(page, randomValue) {
    const runs = page.getByRole("combobox", { name: "Runs" });
    const count = await runs.locator("option").count();
    if (count > 0) await runs.selectOption({ index: randomValue % count });
  },
  tab: (page, randomValue) =>
    clickRandomMatch(page.getByRole("tab").filter({ hasNotText: /Source|Problems/ }), randomValue),
  reload: (page) => page.reload(),
  async share(page) {
    await createShareLink(page);
    // By default, Share omits the turns that hold text which an edit replaced.
    for (const checkbox of await page.getByRole("checkbox", { name: "Include text that an edit replaced" }).all())
      await checkbox.check();
    const link = await getTextbox(page, "Link").inputValue();
    await closeDialog(page);
    await page.goto(link);
    await expect.poll(() => page.url()).not.toBe(link);
  },
};

/** The number of turns in the most recently saved playground. */
async function getSavedTurnCount(page) {
  const entries = (await readStoredRows(page)).filter((row) => row.revision);
  return entries.sort((a, b) => b.at - a.at)[0]?.turns ?? 0;
}

for (const seed of [1, 2, 3]) {
  test(`random walk ${seed} never throws or loses a turn`, async ({ page }) => {
    test.setTimeout(300_000);
    const actions = await fc.sample(fc.noBias(fc.tuple(fc.constantFrom(...Object.keys(ACTIONS)), fc.nat(1000))), {
      seed,
      numRuns: STEP_COUNT,
    });
    await openApp(page);
    const sentRequests = recordRequests(page, (request) => request.headers()["x-deferlab-purpose"] !== "restore-cache");
    let turnCount = 0;
    for (const [name, randomValue] of actions) {
      await test.step(`${name} ${randomValue}`, async () => {
        await ACTIONS[name](page, randomValue);
        await clickIfEnabled(page, pickItem(["Replace it", "Cancel"], randomValue));
        await expect(getPromptInput(page)).toBeVisible();
        await expect(getButton(page, "Stop")).toBeHidden();
        await expect(page.getByText("stopped working")).toBeHidden();
        // Every request that was not stopped must have become a turn.
        const expectedCount = turnCount + (name === "stop" ? 0 : sentRequests.length);
        await expect
          .poll(async () => (turnCount = await getSavedTurnCount(page)), { intervals: [50] })
          .toBeGreaterThanOrEqual(expectedCount);
        sentRequests.length = 0;
      });
    }
    expect(turnCount).toBeGreaterThan(3);
  });
}
