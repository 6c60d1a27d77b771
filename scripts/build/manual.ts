import { globSync, readFileSync } from "node:fs";
import { join, posix } from "node:path";
import { Marked } from "marked";

const STYLES = `
:root { color-scheme: light dark; --line: light-dark(#e4e6eb, #282c34); --sunken: light-dark(#f6f7f9, #0f1115) }
body { display: flex; gap: 1rem 3rem; max-width: 64rem; margin: 0 auto; padding: 1.5rem 1rem; font: 15px/1.6 system-ui, sans-serif; background: light-dark(#fff, #15171c); color: light-dark(#16181d, #e9ebef) }
nav { position: sticky; top: 1.5rem; display: grid; flex: 0 0 14rem; align-self: start; max-height: 92vh; overflow-y: auto; font-size: 14px }
nav a { padding: .25rem .5rem; border-radius: 6px; color: inherit; text-decoration: none; outline-offset: -2px }
nav a:hover, nav [aria-current] { background: var(--line) }
main { min-width: 0; overflow-wrap: break-word }
h1, h2, h3 { line-height: 1.25 }
h1 { margin-top: 0 }
h2 { margin-top: 2rem }
a { color: light-dark(#2b4bd0, #9db1ff) }
img { max-width: 100% }
code { font: 13px/1.5 ui-monospace, monospace }
pre { padding: .75rem; border-radius: 8px; background: var(--sunken) }
pre, table { display: block; overflow-x: auto }
table { border-collapse: collapse; font-size: 14px }
th, td { padding: .375rem .5rem; border-bottom: 1px solid var(--line); vertical-align: top }
th:not([align]) { text-align: left }
@media (width < 48rem) { body { flex-direction: column-reverse } nav { position: static; flex: none; max-height: none } }`;

/** The files other than pages that a link may name. Source files are not part of the manual. */
const ATTACHMENT = /^(docs\/.+\.\w+|public\/[^/]+\.png)$/;

const getPagePath = (sourcePath: string): string => sourcePath.replace(/^README/, "index").replace(/\.md$/, ".html");

/** Converts a heading to the anchor that GitHub gives it. */
const toAnchor = (heading: string): string =>
  heading
    .toLowerCase()
    .replace(/[^\p{L}\p{N}_ -]/gu, "")
    .replaceAll(" ", "-");

/**
 * Renders README.md, CHANGELOG.md and docs/ in `rootDirectory` as pages that need no script. Returns the contents of the
 * pages and of the files that they link to, by path.
 */
export function renderManual(rootDirectory: string): Map<string, string | Buffer> {
  const readSource = (path: string): Buffer => readFileSync(join(rootDirectory, path));
  const files = new Map<string, string | Buffer>();
  // Pages are listed in the order of the README's last link to each, which is its table of contents.
  const readme = String(readSource("README.md"));
  const getOrder = (path: string): number => readme.lastIndexOf(`](${path})`) + 1 || readme.length;
  const docPaths = globSync("docs/**/*.md", { cwd: rootDirectory }).map((path) => path.replaceAll("\\", "/"));
  const sourcePaths = ["README.md", ...docPaths.sort().sort((a, b) => getOrder(a) - getOrder(b)), "CHANGELOG.md"];

  const pages = sourcePaths.map((sourcePath) => {
    const rootUrl = "../".repeat(sourcePath.split("/").length - 1);
    function resolveUrl(href: string): string | undefined {
      if (URL.canParse(href) || href.startsWith("#")) return href;
      const [relativePath = "", anchor] = href.split("#");
      const path = posix.join(posix.dirname(sourcePath), relativePath);
      if (sourcePaths.includes(path)) return rootUrl + getPagePath(path) + (anchor ? `#${anchor}` : "");
      if (!ATTACHMENT.test(path)) return undefined;
      files.set(path, readSource(path));
      return rootUrl + path;
    }
    let title: string | undefined;
    const marked = new Marked({
      walkTokens(token) {
        if (token.type === "link" || token.type === "image") token.href = resolveUrl(token.href) ?? "";
      },
      renderer: {
        heading({ tokens, depth }) {
          const html = this.parser.parseInline(tokens);
          title ??= html.replace(/<[^>]+>/g, "");
          return `<h${depth} id="${toAnchor(this.parser.parseInline(tokens, this.parser.textRenderer))}">${html}</h${depth}>\n`;
        },
        link({ href, tokens }) {
          return href ? false : this.parser.parseInline(tokens);
        },
      },
    });
    // A code block or a table may scroll, so the keyboard must reach it.
    const body = marked
      .parse(String(readSource(sourcePath)), { async: false })
      .replace(/<(pre|table)>/g, '<$1 tabindex="0">');
    return { path: getPagePath(sourcePath), rootUrl, title: title ?? sourcePath, body };
  });

  const icon = `data:image/svg+xml;base64,${readSource("app/icon.svg").toString("base64")}`;
  for (const { path, rootUrl, title, body } of pages) {
    const links = pages.map(
      (page) => `<a href="${rootUrl}${page.path}"${page.path === path ? ' aria-current="page"' : ""}>${page.title}</a>`,
    );
    const lines = [
      '<!doctype html><html lang="en"><meta charset="utf-8">',
      `<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; img-src 'self' data:">`,
      '<meta name="viewport" content="width=device-width, initial-scale=1">',
      `<title>${title} · Deferlab manual</title><link rel="icon" href="${icon}"><style>${STYLES}</style>`,
      `<nav aria-label="Manual"><a href="${rootUrl}../">‹ Open the app</a>${links.join("")}</nav>`,
      `<main>${body}</main>\n`,
    ];
    files.set(path, lines.join("\n"));
  }
  return files;
}
