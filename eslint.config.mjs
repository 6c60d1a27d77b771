import nextVitals from "eslint-config-next/core-web-vitals";
import nextTypescript from "eslint-config-next/typescript";
import { builtinModules } from "node:module";
import { rules } from "./scripts/eslint-import-rules.js";

const listDirectories = (parent, names) => names.split(" ").map((name) => `${parent}/${name}/`);

// A file imports only from its own entry and those before it.
const ORDER = [
  ...listDirectories(
    "lib/core",
    "util json catalog surfaces providers search methods runtime prompt cache cost agents diagnostics transport run traffic document simulator",
  ),
  ...listDirectories("lib/browser", "chunks persistence notifications worker backend"),
  "lib/features/worker-client.ts",
  ...listDirectories("lib/features", "playground share search-lab record decide probe present"),
  ...["job-groups.ts", "engine.worker.ts", "worker-backend.ts", "boot.ts"].map((name) => `lib/features/${name}`),
  ...listDirectories("lib", "server cli"),
  "components/",
  "app/",
];
const TESTS = ["**/*.test.ts", "**/testing/**"];

const PARENT_DIRECTORY = { regex: "^\\.\\./", message: "Import from another directory with @/." };
const PLATFORM = {
  regex: `^(node:|(react|react-dom|next|zustand|${builtinModules.join("|")})(/|$))`,
  message: "lib/core is shared by the page, the worker, the server and the command line.",
};
const WORKER = {
  regex: "^(comlink|@/lib/features/(worker-client|job-groups)|@/lib/browser/worker/.*|@/lib/features/.*-jobs)$",
  allowTypeImports: true,
  message: "A component calls its feature's store or client, never the worker.",
};

const restrictImports = (files, ...patterns) => ({
  files: [files],
  ignores: TESTS,
  rules: { "no-restricted-imports": ["error", { patterns: [PARENT_DIRECTORY, ...patterns] }] },
});

const config = [
  { ignores: [".next*/**", "dist/**", "test-results/**", "playwright-report/**", "next-env.d.ts"] },
  ...nextVitals,
  ...nextTypescript,
  {
    files: ["{app,components,lib,scripts}/**/*.{ts,tsx}"],
    ignores: TESTS,
    plugins: { imports: { rules } },
    rules: {
      "@typescript-eslint/explicit-module-boundary-types": "error",
      "@typescript-eslint/consistent-type-imports": ["error", { disallowTypeAnnotations: false }],
      "imports/no-cycle": "error",
    },
  },
  { files: ["{app,components,lib}/**/*.{ts,tsx}"], ignores: TESTS, rules: { "imports/order": ["error", ...ORDER] } },
  restrictImports("lib/**"),
  restrictImports("lib/core/**", PLATFORM),
  restrictImports("{app,components}/**", WORKER),
];

export default config;
