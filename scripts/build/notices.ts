import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join, relative } from "node:path";

// The package bundles its dependencies, so it includes the licenses of every package that the sources import, of their
// transitive dependencies, and of the packages that Next bundles.

interface Manifest {
  name: string;
  version: string;
  license?: string;
  main?: string;
  author?: string | { name: string };
  dependencies?: Record<string, string>;
  devDependencies?: Record<string, string>;
}

const NOTICE_FILE = /^(licen[cs]e|copying|notice|thirdpartynotices)/i;

function readManifest(directory: string): Manifest {
  return JSON.parse(readFileSync(join(directory, "package.json"), "utf8")) as Manifest;
}

function listFiles(directory: string): string[] {
  return readdirSync(directory, { recursive: true, encoding: "utf8" }).map((path) => join(directory, path));
}

function findPackageDirectory(name: string, from: string): string | undefined {
  const directory = join(from, "node_modules", name);
  if (existsSync(directory)) return directory;
  return from === "." ? undefined : findPackageDirectory(name, dirname(from));
}

function readNoticeTexts(directory: string): string[] {
  return readdirSync(directory, { withFileTypes: true })
    .filter((entry) => entry.isFile() && NOTICE_FILE.test(entry.name))
    .map(({ name }) => readFileSync(join(directory, name), "utf8").trim());
}

const sources = ["app", "components", "lib"]
  .flatMap(listFiles)
  .filter((path) => /\.(tsx?|css)$/.test(path) && !/\.test\.ts$|[\\/]testing[\\/]/.test(path))
  .map((path) => readFileSync(path, "utf8"))
  .join("\n");
const importedPackages = Object.keys(readManifest(".").devDependencies ?? {}).filter((name) =>
  new RegExp(`(from |import[ (])"${name}["/]`).test(sources),
);

const directories = new Set(
  [...importedPackages, "react-dom"].flatMap((name) => findPackageDirectory(name, ".") ?? []),
);
for (const directory of directories) {
  for (const name of Object.keys(readManifest(directory).dependencies ?? {}))
    directories.add(findPackageDirectory(name, directory) ?? directory);
}

/** The most common terms of `license` among the bundled packages: the text after the copyright line. */
function findLicenseTerms(license: string | undefined): string | undefined {
  const terms = [...directories]
    .filter((directory) => readManifest(directory).license === license)
    .flatMap(readNoticeTexts)
    .flatMap((text) => /^Permission\b[^]*/m.exec(text)?.[0] ?? []);
  const groups = Map.groupBy(terms, (text) => text.replace(/\s+/g, " "));
  return [...groups.values()].sort((a, b) => b.length - a.length)[0]?.[0];
}

/** For a package with no license file: its entry point's copyright line or else its author, and its license's terms. */
function buildNoticeTexts(directory: string): string[] {
  const { name, license, main = "index.js", author } = readManifest(directory);
  const terms = findLicenseTerms(license);
  if (!terms) throw new Error(`${name} has no license file, and no bundled package has the terms of ${license}.`);
  const mainPath = join(directory, main);
  const copyright = existsSync(mainPath)
    ? /Copyright \(c\) .{1,100}$/m.exec(readFileSync(mainPath, "utf8"))?.[0]
    : undefined;
  const authorName = typeof author === "object" ? author.name : author;
  return [
    "The package has no licence file. These are the standard terms of the licence that it declares.",
    copyright ?? `By ${authorName ?? `the authors of ${name}`}.`,
    terms,
  ];
}

/** ONNX Runtime's WebAssembly binary links third-party code, whose notices are not in its package. */
function getUpstreamNotices({ name, version }: Manifest): string[] {
  const url = `https://github.com/microsoft/onnxruntime/blob/v${version}/ThirdPartyNotices.txt`;
  return name === "onnxruntime-web"
    ? [`The notices of the third-party code in its WebAssembly binary are at\n${url}`]
    : [];
}

const sections = [...directories].sort().map((directory) => {
  const manifest = readManifest(directory);
  const { name, version, license } = manifest;
  const texts = readNoticeTexts(directory);
  const title = `${name} ${version} (${license ?? "see below"})`;
  return [title, ...getUpstreamNotices(manifest), ...(texts.length > 0 ? texts : buildNoticeTexts(directory))].join(
    "\n\n",
  );
});
const NEXT_COMPILED_DIRECTORY = "node_modules/next/dist/compiled";
for (const path of listFiles(NEXT_COMPILED_DIRECTORY).filter((file) => /[\\/]LICENSE$/.test(file))) {
  sections.push(
    `${relative(NEXT_COMPILED_DIRECTORY, dirname(path))}, as bundled in next\n\n${readFileSync(path, "utf8").trim()}`,
  );
}

const heading = "Deferlab includes code and data from the packages below, each under its own licence.";
export const NOTICES = `${[heading, ...sections].join(`\n\n${"=".repeat(100)}\n\n`)}\n`;
