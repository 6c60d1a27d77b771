import { expect, test } from "vitest";
import { NOTICES } from "./notices";

const [, ...sections] = NOTICES.trim().split(/\n\n={100}\n\n/);

test("every package has a text below its title", () => {
  expect(sections.length).toBeGreaterThan(20);
  expect(sections.filter((section) => !section.includes("\n\n"))).toEqual([]);
});

test("a package with no license file gets its own copyright line and its license's terms", () => {
  const section = sections.find((text) => text.startsWith("onnxruntime-web "));
  expect(section.match(/^Copyright .*/gm)).toEqual([expect.stringContaining("Microsoft Corporation")]);
  expect(section).toMatch(/Permission is hereby granted[^]*SOFTWARE\.$/);
  expect(section).toMatch(/onnxruntime\/blob\/v[\d.]+\/ThirdPartyNotices\.txt/);
});
