import * as fc from "fast-check";
import { countTokens } from "gpt-tokenizer/encoding/cl100k_base";
import { describe, expect, it } from "vitest";
import { COMPANY } from "@/lib/features/decide/testing/simulate";
import { createTextCounter, loadVocabulary } from "./count-text";
import { loadCounter } from "./counter";
import { TEMPLATES } from "./templates";

const countUncorrected = createTextCounter({ perToken: 1, perHan: 1 }, await loadVocabulary("cl100k_base"));
const countReference = (text) => countTokens(text, { disallowedSpecial: new Set() });

describe("counting text", () => {
  it("agrees with cl100k_base on any mix of words, spaces and punctuation", async () => {
    const unit = fc.constantFrom(..."ab Z9_'\"{}:,.\n\r\té—ß😀", " the", "'ll", "  ", "\u00a0");
    await fc.assert(
      fc.property(fc.string({ unit, maxLength: 40 }), (text) => countUncorrected(text) === countReference(text)),
      { numRuns: 1000 },
    );
  });

  it("agrees with cl100k_base on a catalog, the first time and from the cache", () => {
    const text = COMPANY.map(TEMPLATES.glm.writeTool).join("");
    expect([countUncorrected(text), countUncorrected(text)]).toEqual([countReference(text), countReference(text)]);
  });

  it("counts a special token's name as text", () => {
    expect(countUncorrected("<|endoftext|>")).toBe(7);
    expect(countUncorrected("Stop at <|im_end|> or <|fim_prefix|>.")).toBe(
      countReference("Stop at <|im_end|> or <|fim_prefix|>."),
    );
  });

  it("counts a very long word, and text that is not well formed", () => {
    expect(countUncorrected("a".repeat(96_000))).toBe(12_000);
    expect(countUncorrected("\ud800 after")).toBe(2);
  });

  // Each figure is the count by DeepSeek's published vocabulary.
  it.each([
    [
      "simplified",
      "根据航班号和日期查询航班的实时状态，包括计划起飞时间、实际起飞时间、登机口以及行李转盘。如果航班延误或取消，同时返回原因和可以改签的后续航班。",
      44,
    ],
    [
      "traditional",
      "根據航班號和日期查詢航班的即時狀態，包括計劃起飛時間、實際起飛時間、登機口以及行李轉盤。如果航班延誤或取消，同時返回原因和可以改簽的後續航班。",
      51,
    ],
  ])("is nearer on %s Chinese than cl100k_base is", async (_, text, expected) => {
    expect(countReference(text) / expected).toBeGreaterThan(1.5);
    expect(Math.abs((await loadCounter("deepseek")).text(text) / expected - 1)).toBeLessThan(0.12);
  });
});

describe("counting a tool", () => {
  const tool = { name: "find", description: "查找", parameters: { type: "object", properties: { b: {}, a: {} } } };

  it("writes it as each family's template does", () => {
    expect(TEMPLATES.glm.writeTool(tool)).toBe(
      '{"name": "find", "description": "查找", "parameters": {"type": "object", "properties": {"b": {}, "a": {}}}}\n',
    );
    expect(TEMPLATES.deepseek.writeTool(tool)).toBe(TEMPLATES.glm.writeTool(tool));
    expect(TEMPLATES.kimi.writeTool(tool)).toBe(
      '{"function":{"description":"查找","name":"find","parameters":{"properties":{"a":{},"b":{}},"type":"object"}},"type":"function"}',
    );
  });

  it("counts it again when only its description changes", async () => {
    const counter = await loadCounter("glm");
    const before = counter.tool(tool);
    const after = counter.tool({ ...tool, description: "Find a record by any of its fields." });
    expect(after.tokens).toBeGreaterThan(before.tokens);
    expect(after.hash).not.toBe(before.hash);
  });
});
