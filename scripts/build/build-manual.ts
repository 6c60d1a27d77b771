import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { renderManual } from "./manual";

/** The served app and `deferlab site` both read it. */
const OUTPUT_DIRECTORY = "public/manual";

rmSync(OUTPUT_DIRECTORY, { recursive: true, force: true });
for (const [path, contents] of renderManual(".")) {
  mkdirSync(dirname(join(OUTPUT_DIRECTORY, path)), { recursive: true });
  writeFileSync(join(OUTPUT_DIRECTORY, path), contents);
}
