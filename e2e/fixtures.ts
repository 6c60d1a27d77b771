import { readFileSync } from "node:fs";
import AxeBuilder from "@axe-core/playwright";
import { test as base, expect } from "@playwright/test";
import { findEditorChunks, startApp } from "./start-app";

export { expect };

const LOOPBACK = new Set(["127.0.0.1", "localhost", "[::1]"]);

/** Collects what must never happen in a page: a console error, an uncaught exception, or a request off loopback. */
function collectPageProblems(context, faults) {
  context.on("console", (message) => {
    // Chromium itself logs every error status, and getting one is part of many tests.
    const status = /^Failed to load resource: the server responded with a status/.test(message.text());
    const expected = status && /\/(api|sim)\//.test(message.location().url);
    if (message.type() === "error" && !expected) faults.push(`console: ${message.text()} (${message.location().url})`);
  });
  context.on("weberror", (error) => faults.push(`uncaught: ${error.error().stack || error.error().message}`));
  context.on("request", (request) => {
    const { protocol, hostname } = new URL(request.url());
    if (/^(http|ws)/.test(protocol) && !LOOPBACK.has(hostname)) faults.push(`off loopback: ${request.url()}`);
  });
}

/** Leaves the scripts `chunkNames` pending, as on a slow network, so that an editor stays in its plain text view. */
function holdChunks(chunkNames) {
  const { appendChild } = Node.prototype;
  HTMLHeadElement.prototype.appendChild = function (node) {
    return chunkNames.some((name) => node.src?.includes(name)) ? node : appendChild.call(this, node);
  };
}

const holdEditor = (context) => context.addInitScript(holdChunks, findEditorChunks());

export const test = base.extend({
  /**
   * Monaco takes a third of a page's CPU time. A spec about other features sets this to false, and tags with @editor
   * any test that needs it in its own page.
   */
  loadsEditor: [true, { option: true }],
  /** The built app, or with DEFERLAB_TEST_URL a server that is already running. */
  app: [
    async ({}, provide) => {
      const url = process.env.DEFERLAB_TEST_URL;
      const app = url ? { url, token: process.env.DEFERLAB_ACCESS_TOKEN, stop() {} } : await startApp();
      await provide(app);
      await app.stop();
    },
    { scope: "worker" },
  ],
  baseURL: ({ app }, provide) => provide(app.url),
  /** A test that causes a problem deliberately removes it from this list and asserts on it. */
  faults: [
    async ({ context, loadsEditor }, provide, { tags }) => {
      const faults = [];
      if (!loadsEditor && !tags.includes("@editor")) await holdEditor(context);
      collectPageProblems(context, faults);
      await provide(faults);
      expect(faults).toEqual([]);
    },
    { auto: true },
  ],
  /** Opens a page in a clean browser profile, which is also monitored by `collectPageProblems`. */
  newProfile: async ({ browser, faults, baseURL, viewport, loadsEditor }, provide) => {
    const contexts = [];
    await provide(async (options = {}) => {
      const context = await browser.newContext({ baseURL, viewport, ...options });
      contexts.push(context);
      if (!loadsEditor) await holdEditor(context);
      collectPageProblems(context, faults);
      return context.newPage();
    });
    await Promise.all(contexts.map((context) => context.close()));
  },
});

/** The builder evaluates its source for each check, and the default one is over 1 MB. */
const axeSource = `if (!window.axe) {${readFileSync("node_modules/axe-core/axe.min.js", "utf8")}\n}`;

export async function expectAccessible(page) {
  // The same rules run. Legacy mode saves a second page, which only cross-origin frames need, and `resultTypes` saves
  // computing a selector for each element that passes.
  const { violations } = await new AxeBuilder({ page, axeSource })
    .setLegacyMode()
    .options({ resultTypes: ["violations"] })
    .analyze();
  expect(
    violations.map(({ id, nodes }) => `${id}: ${nodes.map(({ html }) => html.slice(0, 160)).join(" | ")}`),
  ).toEqual([]);
}
