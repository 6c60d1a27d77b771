import { fail, ok, type Result } from "@/lib/core/util/result";

/** Quotes `text` as one POSIX shell argument, with no expansion. */
export function quoteShellArgument(text: string): string {
  return /^[\w@%+=:,./-]+$/.test(text) ? text : `'${text.replaceAll("'", "'\\''")}'`;
}

/** The CLI command that imports from `url`; CORS does not apply to the CLI. */
export function formatImportCommand(url: string, headers: Record<string, string>): string {
  const options = Object.entries(headers).map(
    ([name, value]) => ` --header ${quoteShellArgument(`${name}: ${value}`)}`,
  );
  return `deferlab import ${quoteShellArgument(url)}${options.join("")} --open`;
}

/** mcp-remote signs in through the browser, which takes longer than the default timeout. */
export function formatBridgeCommand(url: string, name: string | undefined, open: boolean): string {
  const options = `${name ? ` --name ${quoteShellArgument(name)}` : ""}${open ? " --open" : ""} --timeout 300`;
  const allowHttpFlag = url.startsWith("http:") ? " --allow-http" : "";
  return `deferlab import${options} -- npx -y mcp-remote ${quoteShellArgument(url)}${allowHttpFlag}`;
}

/** Parses `lines` of `Name: value`. Errors never quote a line, which may contain a secret. */
export function parseHeaders(lines: string[]): Result<Record<string, string>> {
  const headers: [string, string][] = [];
  for (const [index, line] of lines.entries()) {
    if (line.trim() === "") continue;
    const [, name, value] = /^([\w!#$%&'*+.^`|~-]+) *:([\t\x20-\x7e]*)$/.exec(line.trim()) ?? [];
    if (!name || value === undefined) return fail(`Header ${index + 1} is not written as Name: value, in ASCII.`);
    headers.push([name, value.trim()]);
  }
  return ok(Object.fromEntries(headers));
}
