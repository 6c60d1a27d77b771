import { expect, it } from "vitest";
import { parseNumberInput } from "./number-field";

it.each([
  ["1.40", 1.4],
  [" $ 1.40 ", 1.4],
  ["0,007", 0.007],
  ["1,4", 1.4],
  ["500,000", 500_000],
  ["1 000 000", 1e6],
  ["500k", 500_000],
  ["1.5M", 1.5e6],
  ["4.1m", 4_100_000],
  ["90%", 90],
  ["１２０", 120],
  [".5", 0.5],
  ["", undefined],
  ["-1", undefined],
  ["1.2.3", undefined],
  ["ten", undefined],
])("reads %j as %s", (input, expected) => {
  expect(parseNumberInput(input)).toBe(expected);
});
