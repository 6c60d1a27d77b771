import { expect, test } from "vitest";
import { renderManual } from "./manual";

const files = renderManual(".");
const pages = [...files].filter(([path]) => path.endsWith(".html"));

test("every link in the manual leads to one of its files and anchors, and every image is its own", () => {
  const brokenLinks = pages.flatMap(([path, html]) =>
    [...html.matchAll(/<(a href|img src)="([^"]*)"/g)].flatMap(([, attribute, href]) => {
      const { host, pathname, hash } = new URL(href, `http://deferlab.invalid/manual/${path}`);
      if (host !== "deferlab.invalid") return attribute === "img src" ? `${path}: ${href}` : [];
      const target = pathname === "/" ? "" : files.get(pathname.slice("/manual/".length));
      return target === undefined || (hash && !target.includes(`id="${hash.slice(1)}"`)) ? `${path}: ${href}` : [];
    }),
  );
  expect(brokenLinks).toEqual([]);
});

test("the first page is the README, and lists every page", () => {
  expect(pages.length).toBeGreaterThan(5);
  expect(files.get("index.html")).toContain('<h1 id="deferlab">');
  for (const [path] of pages) expect(files.get("index.html")).toContain(`<a href="${path}"`);
});
