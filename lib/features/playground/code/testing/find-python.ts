import { spawnSync } from "node:child_process";

export const PYTHON_PACKAGES = ["openai", "anthropic"];

/** A Python that has what exported programs import: the one that TEST_PYTHON names, or else python3. */
export function findPython(): string | undefined {
  const python = process.env.TEST_PYTHON || "python3";
  const check = `import importlib.util as u, sys; sys.exit(not all(map(u.find_spec, ${JSON.stringify(PYTHON_PACKAGES)})))`;
  if (spawnSync(python, ["-c", check]).status === 0) return python;
  if (process.env.TEST_PYTHON) throw new Error(`TEST_PYTHON must name a Python with ${PYTHON_PACKAGES.join(", ")}.`);
  return undefined;
}
