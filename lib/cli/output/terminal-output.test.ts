import { expect, test } from "vitest";
import { escapeConsoleOutput } from "./terminal-output";

test("terminal escapes are printed as text, and JSON keeps its values", () => {
  const lines = [];
  const terminal = { log: (line) => lines.push(line), error: (line) => lines.push(line) };
  escapeConsoleOutput(terminal);
  const text = "a\u001b[2J\u009b\r\u202e 100%s\n\tb";
  terminal.error(text);
  terminal.log(JSON.stringify({ text }));
  expect(lines[0]).toBe("a\\u001b[2J\\u009b\\u000d\\u202e 100%s\n\tb");
  expect(lines[1]).toMatch(/^[ -~]+$/);
  expect(JSON.parse(lines[1])).toEqual({ text });
});
