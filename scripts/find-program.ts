import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";

/**
 * The path of the first of `names` that is installed. Debian installs nginx in /usr/sbin, outside an ordinary user's
 * PATH.
 */
export function findProgram(...names: string[]): string | undefined {
  const directories = [...(process.env.PATH ?? "").split(delimiter), "/usr/sbin"];
  return names.flatMap((name) => directories.map((directory) => join(directory, name))).find(existsSync);
}

/** Undefined means that Playwright's bundled Chromium is used. */
export function findChromium(): string | undefined {
  return findProgram("chromium", "chromium-browser", "google-chrome", "google-chrome-stable");
}

/** Prefers the headless shell: full Chromium also renders its own window controls for each test's browser context. */
export function findTestBrowser(): string | undefined {
  return findProgram("chromium-headless-shell") ?? findChromium();
}

export function findRedis(): string | undefined {
  return findProgram("redis-server", "valkey-server");
}
