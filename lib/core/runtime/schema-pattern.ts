import type { RE2JS } from "re2js";

// A catalog's `pattern` could make a backtracking engine run for ever, so it runs on RE2, which takes linear time.

let engine: typeof RE2JS | undefined;

/** Await this before validating arguments. The engine is large, and most runs validate none. */
export async function loadPatternEngine(): Promise<void> {
  engine ??= (await import("re2js")).RE2JS;
}

/** Returns undefined for syntax that RE2 lacks, which is lookaround and backreferences. */
export function compileSchemaPattern(pattern: string): RE2JS | undefined {
  try {
    return engine?.compile(engine.translateRegExp(pattern));
  } catch {
    return undefined;
  }
}
