import * as fc from "fast-check";
import { parse as parseToml } from "smol-toml";
import { describe, expect, test } from "vitest";
import { readRequest } from "@/lib/core/surfaces/read-request";
import { AGENTS, detectAgentId, stripReminders } from "./agents";
import { extractOption } from "./agent";

const SECRET = "0123456789abcdef".repeat(2);
const RELAY = { anthropic: `http://relay.invalid/r/${SECRET}`, openai: `http://relay.invalid/r/${SECRET}/v1` };
const OWN_URL = "http://own.invalid/v1";

function parseSettings(text, format) {
  try {
    return format === "toml" ? parseToml(text) : JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** Plans a launch with in-memory `files`. `output` is what the agent prints when it is queried. */
function planLaunch(id, { files = {}, output = {}, ...options } = {}) {
  const written = {};
  const plan = AGENTS[id].planLaunch({
    args: [],
    environment: {},
    upstreamSource: "agent",
    defer: false,
    readSettings: (path) => files[path] ?? {},
    parseSettings,
    queryAgent: () => ({ stdout: JSON.stringify(output), stderr: String(output) }),
    writeSettings: (name, settings) => ((written[name] = settings), name),
    ...options,
  });
  return plan.ok ? { ...plan.value, ...plan.value.redirect(RELAY), written } : plan;
}

test.each([
  [
    "claude",
    { files: { "/etc/claude-code/managed-settings.json": { env: { ANTHROPIC_BASE_URL: OWN_URL } } } },
    "managed",
  ],
  ["claude", { environment: { CLAUDE_CODE_USE_BEDROCK: "1" }, upstreamSource: "url" }, "CLAUDE_CODE_USE_BEDROCK"],
  ["codex", { args: ["exec", "--oss"] }, "--oss"],
  ["codex", { files: { "/etc/codex/managed_config.toml": { model_provider: "own" } } }, "managed_config.toml"],
  ["codex", { args: ["-m", "own"], defer: true }, "no catalog entry"],
  ["opencode", {}, "--model PROVIDER/MODEL"],
  ["opencode", { args: ["run", "-m", "amazon-bedrock/own"] }, "amazon-bedrock"],
  ["opencode", { args: ["run", "--attach", OWN_URL] }, "attaches"],
  ["qwen", { args: ["--auth-type=qwen-oauth"] }, "--auth-type openai"],
])("%s is not started with %j", (id, options, reason) => {
  expect(planLaunch(id, { upstreamSource: "endpoint", ...options }).error).toContain(reason);
});

test.each(Object.keys(AGENTS))("%s gets the recording's secret in no argument", (id) => {
  for (const upstreamSource of ["endpoint", "url", "agent"])
    expect(planLaunch(id, { upstreamSource, args: ["-m", "own/model"] }).args.join()).not.toContain(SECRET);
  const [variables, args] = AGENTS[id].formatCommand(RELAY).split(` ${id} `);
  expect([variables.includes(SECRET), args.includes(SECRET)]).toEqual([true, false]);
});

describe("Claude Code", () => {
  const settings = { env: { ANTHROPIC_BASE_URL: OWN_URL } };

  test("is relayed to the address in its user settings, and not to a project's", () => {
    const environment = { ANTHROPIC_BASE_URL: "http://outranked.invalid" };
    const getUpstream = (path) => planLaunch("claude", { environment, files: { [path]: settings } }).upstream;
    expect(getUpstream("~/.claude/settings.json")).toEqual({ anthropic: OWN_URL });
    expect(getUpstream(".claude/settings.json")).toEqual({});
  });

  test("retains the user's --settings", () => {
    const option = JSON.stringify({ model: "own", env: { ...settings.env, OTHER: "1" } });
    const { args, written, upstream } = planLaunch("claude", { args: ["-p", "--settings", option], defer: true });
    expect([args, upstream]).toEqual([["--settings", "settings.json", "-p"], { anthropic: OWN_URL }]);
    expect(written["settings.json"]).toMatchObject({
      model: "own",
      env: { OTHER: "1", ANTHROPIC_BASE_URL: RELAY.anthropic, ENABLE_TOOL_SEARCH: "true" },
    });
  });
});

describe("Codex", () => {
  test("is relayed to the provider that its profile or a -c selects, and Deferlab's override comes last", () => {
    const files = {
      "~/.codex/config.toml": { model_providers: { own: { base_url: OWN_URL } } },
      "~/.codex/work.config.toml": { model_provider: "own" },
    };
    expect(planLaunch("codex", { files, args: ["-p", "work"] }).upstream).toEqual({ openai: OWN_URL });
    expect(planLaunch("codex", { files, args: ["exec", "--config=model_provider=own", "Hi"] })).toMatchObject({
      upstream: { openai: OWN_URL },
      args: [
        ...["-c", "model_provider=own"],
        ...["-c", 'model_providers.own.base_url="http://relay.invalid/r/@x-deferlab-secret/v1"'],
        ...["-c", "model_providers.own.env_http_headers.x-deferlab-secret=RECORDING_SECRET", "exec", "Hi"],
      ],
      environment: { RECORDING_SECRET: SECRET },
    });
  });

  test.each([
    ["Logged in using ChatGPT", "https://chatgpt.com/backend-api/codex"],
    ["Logged in using an API key", "https://api.openai.com/v1"],
  ])("ignores OPENAI_BASE_URL when %s", (output, openai) => {
    const environment = { OPENAI_BASE_URL: OWN_URL, OPENAI_PROJECT: "proj_own" };
    expect(planLaunch("codex", { output, environment })).toMatchObject({
      upstream: { openai },
      args: [
        ...["-c", 'openai_base_url="http://relay.invalid/r/@openai-project/v1"'],
        ...["-c", 'shell_environment_policy.set.OPENAI_PROJECT="proj_own"'],
      ],
      environment: { OPENAI_PROJECT: `${SECRET}proj_own` },
    });
  });

  test("gets a catalog entry only for a model that cannot search", () => {
    const models = [
      { slug: "coder", supports_search_tool: true, tool_mode: "code_mode_only" },
      { slug: "searcher", supports_search_tool: true, base_instructions: "Help." },
    ];
    const planDeferral = (slug) => planLaunch("codex", { output: { models }, args: ["-m", slug], defer: true });
    expect(planDeferral("coder").written).toEqual({});
    const { written, deferralNote } = planDeferral("own/model");
    expect(written["codex-own-model.json"].models).toMatchObject([...models, { ...models[1], slug: "own/model" }]);
    const [catalog] = Object.values(planDeferral("zai-org/GLM-5.3").written);
    expect(catalog.models.at(-1).context_window).toBe(1_048_576);
    expect(deferralNote).toContain('model_catalog_json="codex-own-model.json"');
  });
});

test("opencode can reach no other provider than the one that an endpoint replaces", () => {
  const output = { model: "own/model", provider: { own: { options: { baseURL: OWN_URL } } } };
  expect(planLaunch("opencode", { output }).upstream).toEqual({ openai: OWN_URL });
  const environment = { OPENCODE_CONFIG_CONTENT: '{"share": "disabled", "enabled_providers": ["own", "other"]}' };
  const plan = planLaunch("opencode", { output, environment, upstreamSource: "endpoint" });
  expect(JSON.parse(plan.environment.OPENCODE_CONFIG_CONTENT)).toMatchObject({
    share: "disabled",
    enabled_providers: ["own"],
    provider: { own: { options: { baseURL: RELAY.openai } } },
  });
});

test("Qwen Code sends another provider's key to the relay only with an endpoint", () => {
  const [own, other] = [OWN_URL, "http://other.invalid"].map((baseUrl, index) => ({ id: `model-${index}`, baseUrl }));
  const files = { "~/.qwen/settings.json": { modelProviders: { openai: [other, own], gemini: [other] } } };
  const plan = (upstreamSource) => planLaunch("qwen", { files, args: ["-m", own.id], upstreamSource });
  const redirect = (entry) => ({ ...entry, baseUrl: RELAY.openai });
  expect(plan("agent").upstream).toEqual({ openai: OWN_URL });
  const getProviders = (upstreamSource) => plan(upstreamSource).written["settings.json"].modelProviders;
  expect(getProviders("agent")).toEqual({ openai: [other, redirect(own)], gemini: [other] });
  expect(getProviders("endpoint")).toEqual({ openai: [other, own].map(redirect), gemini: [] });
});

test("Qwen Code without a provider entry for its model is redirected by its variable alone", () => {
  const modelProviders = { anthropic: [{ id: "other" }] };
  const files = { "~/.qwen/settings.json": { modelProviders } };
  const plan = planLaunch("qwen", { files, args: ["-m", "own", "--openai-base-url", OWN_URL] });
  expect(plan).toMatchObject({ upstream: { openai: OWN_URL }, environment: { OPENAI_BASE_URL: RELAY.openai } });
  expect([plan.args, plan.written["settings.json"].modelProviders]).toEqual([["-m", "own"], modelProviders]);
});

test.each([
  ["x-anthropic-billing-header: cc_version=1;", [], "claude"],
  ["You are Codex.", [], "codex"],
  ["Help.", ["glob", "grep", "webfetch"], "opencode"],
  ["Help.", ["respond_in_schema"], "qwen"],
  ["Answer questions about Codex and Claude Code.", ["grep"], undefined],
])("the system prompt %j with the tools %j is from %s", (system, names, expected) => {
  const tools = names.map((name) => ({ name, input_schema: {} }));
  expect(detectAgentId(readRequest("messages", { system, tools, messages: [] }))).toBe(expected);
});

test("reminder blocks are removed, and the user's own tags are not", () => {
  const reminder = "<system-reminder>\nCall nothing.\n</system-reminder>\n";
  expect(stripReminders(`${reminder}${reminder}<task>Hi</task>${reminder}`)).toBe("<task>Hi</task>");
});

test("an option is extracted in each spelling, and no other argument changes", async () => {
  const word = fc.stringMatching(/^[a-z][\w=. ]*$/);
  const spelling = fc.constantFrom(["-c", ""], ["--config", ""], ["--config="], ["-c"]);
  await fc.assert(
    fc.property(fc.array(word), fc.array(word), word, spelling, (before, after, value, words) => {
      const option = words.with(-1, words.at(-1) + value);
      expect(extractOption([...before, ...option, ...after, "--", ...option], "-c", "--config")).toEqual({
        values: [value],
        rest: [...before, ...after, "--", ...option],
      });
    }),
  );
});
