import type { ToolDefinition } from "@/lib/core/catalog/tool";
import type { JsonObject } from "@/lib/core/json/value";
import type { Family } from "@/lib/core/providers/provider";
import { hashText } from "@/lib/core/util/ids";
import { getOrCreatePromise } from "@/lib/core/util/memo";
import type { CountText } from "./count-text";
import { TEMPLATES, type Template } from "./templates";

/** A prompt block's token count, and a hash of its text for comparing prefixes. */
export interface TokenMeasurement {
  tokens: number;
  hash: string;
}

export interface Counter {
  family: Family;
  template: Template;
  text(text: string): number;
  /** Measures a tool as the family's template writes it. The result is cached per tool. */
  tool(tool: ToolDefinition): TokenMeasurement;
}

export function createCounter(family: Family, count: CountText): Counter {
  const template = TEMPLATES[family];
  const measurementCache = new WeakMap<JsonObject, TokenMeasurement & { name: string; description: string }>();
  return {
    family,
    template,
    text: (text) => Math.round(count(text)),
    tool(tool) {
      const { name, description, parameters } = tool;
      const cached = measurementCache.get(parameters);
      if (cached?.name === name && cached.description === description) return cached;
      const text = template.writeTool(tool);
      const measure = {
        name,
        description,
        tokens: Math.round(count(text) + template.toolDelimiterTokens),
        hash: hashText(text),
      };
      measurementCache.set(parameters, measure);
      return measure;
    },
  };
}

const counters = new Map<Family, Promise<Counter>>();

/** The first call loads the vocabulary, which is too large for the first page. */
export function loadCounter(family: Family): Promise<Counter> {
  return getOrCreatePromise(counters, family, async () => {
    const { createTextCounter, loadVocabulary } = await import("./count-text");
    const template = TEMPLATES[family];
    return createCounter(family, createTextCounter(template, await loadVocabulary(template.vocabulary)));
  });
}
