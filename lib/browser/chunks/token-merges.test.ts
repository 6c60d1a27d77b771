import { expect, test } from "vitest";
import { decodeMerges, encodeMerges } from "./token-merges";

test.each(["cl100k_base", "o200k_base"])("every token of %s round-trips at its rank", async (name) => {
  const { default: tokens } = await import(`gpt-tokenizer/bpeRanks/${name}`);
  const decoded = decodeMerges(encodeMerges(tokens));
  expect(decoded).toHaveLength(tokens.length);
  expect(tokens.findIndex((token, rank) => JSON.stringify(token) !== JSON.stringify(decoded[rank]))).toBe(-1);
});
