import { vi } from "vitest";

/** Calls `executeCommand` in this process, and returns its exit code, stdout and stderr. */
export async function runCommand(executeCommand, ...args) {
  const [out, errors] = [[], []];
  const spies = [
    vi.spyOn(console, "log").mockImplementation((line) => out.push(line)),
    vi.spyOn(console, "error").mockImplementation((line) => errors.push(line)),
  ];
  try {
    return { code: await executeCommand(args), stdout: out.join("\n"), stderr: errors.join("\n") };
  } finally {
    for (const spy of spies) spy.mockRestore();
  }
}
