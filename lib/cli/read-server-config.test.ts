import { basename } from "node:path";
import { expect, test } from "vitest";
import { readServerConfig } from "./read-server-config";

async function parseServers(text) {
  const { value } = await readServerConfig(text, { KEY: "k" });
  return Object.fromEntries(value.servers.map(({ name, server }) => [name, server.value ?? server.error]));
}

test("Claude Code's projects are read, and duplicate names are disambiguated", async () => {
  const createProject = (command) => ({ mcpServers: { a: { command, args: ["${workspaceFolderBasename}"] } } });
  const found = await parseServers(
    JSON.stringify({
      projects: { "/x": createProject("one"), "/y": createProject("one"), "/z": createProject("two") },
    }),
  );
  expect(Object.keys(found)).toEqual(["a", "a (/z)"]);
  expect(found.a).toMatchObject({ command: "one", args: [basename(process.cwd())] });
});

test("Codex's TOML is read", async () => {
  const text = `model = "m"\n[mcp_servers.a]\ncommand = 'C:\\new\\a.exe'\nenv_vars = ["KEY"]\n[mcp_servers.b]\nurl = "http://localhost/mcp"\nbearer_token_env_var = "KEY"\n[mcp_servers.c]\ncommand = "c"\nenabled = false`;
  expect(await parseServers(text)).toEqual({
    a: { command: "C:\\new\\a.exe", args: [], env: { KEY: "k" } },
    b: { url: "http://localhost/mcp", headers: { Authorization: "Bearer k" } },
  });
});

test.each(["C:\\Users\\bob\\new", "C:\\temp", "--root=D:\\a\\b"])("the unescaped path %s is rejected", async (path) => {
  expect((await parseServers(`{"mcpServers":{"a":{"command":"x","args":["${path}"]}}}`)).a).toContain("backslash");
});

test("a multiline script is not treated as a path", async () => {
  const a = { command: "python", args: ["-c", "for x in y:\n\tprint(x)"] };
  expect((await parseServers(JSON.stringify({ mcpServers: { a } }))).a).toMatchObject(a);
});

test("null unsets a variable, omits a header, and is rejected as an argument", async () => {
  const mcpServers = {
    a: { command: "a", env: { KEY: null, PORT: 80, EMPTY: "" } },
    b: { url: "http://localhost/mcp", headers: { "x-team": null } },
    c: { command: "c", args: [null] },
  };
  const { a, b, c } = await parseServers(JSON.stringify({ mcpServers }));
  expect(a.env).toStrictEqual({ KEY: undefined, PORT: "80", EMPTY: "" });
  expect(b.headers).toStrictEqual({});
  expect(c).toContain("one of its args is null");
});
