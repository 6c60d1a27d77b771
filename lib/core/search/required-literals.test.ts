import * as fc from "fast-check";
import { RE2JS } from "re2js";
import { expect, test } from "vitest";
import { extractRequiredLiterals, foldCase } from "./required-literals";

test("finds the words of each alternative", () => {
  expect(extractRequiredLiterals("(?i)Get.*orders?|pull (a|b) re\\.q")).toEqual([
    ["get", "order"],
    ["pull ", " re.q"],
  ]);
});

test("never rules out a text that the pattern matches", async () => {
  const patternTokens = [
    ..."abS|*?+.()é{",
    "(?i)",
    "(?:",
    "[a|]",
    "[^]b]",
    "{0,2}",
    "{0}",
    "\\b",
    "\\|",
    "\\x61",
    "😀",
  ];
  const patterns = fc.array(fc.constantFrom(...patternTokens), { maxLength: 6 }).map((each) => each.join(""));
  const texts = fc.array(fc.string({ unit: fc.constantFrom(..."aAbsſ|É{😀"), maxLength: 4 }), { minLength: 8 });
  const isPrefilterSound = (source, samples) => {
    let pattern;
    try {
      pattern = RE2JS.compile(source, RE2JS.CASE_INSENSITIVE);
    } catch {
      return true;
    }
    const passesPrefilter = (text) =>
      extractRequiredLiterals(source).some((all) => all.every((each) => foldCase(text).includes(each)));
    return samples.filter((text) => pattern.test(text)).every(passesPrefilter);
  };
  await fc.assert(fc.property(patterns, texts, isPrefilterSound), { seed: 18, numRuns: 3000 });
});
