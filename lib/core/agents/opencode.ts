import { asObject, asString, getValueAtPath } from "@/lib/core/json/value";
import { fail, ok } from "@/lib/core/util/result";
import { getOption, mergeSettings, type Agent } from "./agent";

/** opencode names an MCP tool `SERVER_TOOL`, with no prefix that marks it. */
const BUILT_IN_TOOLS = new Set(
  `apply_patch bash batch codesearch edit execute glob grep invalid list lsp multiedit patch plan_enter plan_exit
  question read skill task todoread todowrite webfetch websearch write list_mcp_resources list_mcp_resource_templates
  read_mcp_resource`.split(/\s+/),
);
/** These outrank OPENCODE_CONFIG_CONTENT. */
const MANAGED_FILES = ["/etc/opencode", "/Library/Application Support/opencode", "C:/ProgramData/opencode"].flatMap(
  (directory) => [`${directory}/opencode.json`, `${directory}/opencode.jsonc`],
);
/** These build their own URLs, or use an API that Deferlab does not read. */
const UNSUPPORTED_PROVIDER = /azure|bedrock|cloudflare-ai|copilot|gitlab|google|sap-ai|vercel|vertex/;
const DEFAULT_BASE_URLS = new Map([
  ["anthropic", "https://api.anthropic.com/v1"],
  ["openai", "https://api.openai.com/v1"],
]);
const DEFERRAL_VARIABLE = "OPENCODE_EXPERIMENTAL_CODE_MODE";
const DEFERRAL_SETTING = `Set ${DEFERRAL_VARIABLE}=1 in opencode's environment. It has no tool search, but this experimental code mode defers MCP tools.`;

export const opencode: Agent = {
  name: "opencode",
  packageName: "opencode-ai",
  headers: { thread: "x-opencode-session-id" },
  matchesRequest: (opening, toolNames) =>
    /^You are opencode\b/im.test(opening) || ["glob", "grep", "webfetch"].every((name) => toolNames.has(name)),
  isBuiltIn: ({ name }) => BUILT_IN_TOOLS.has(name),
  needsNativeSupport: false,
  deferralSetting: DEFERRAL_SETTING,
  formatCommand: ({ openai }) =>
    `OPENCODE_CONFIG_CONTENT='{"provider": {"PROVIDER": {"options": {"baseURL": "${openai}"}}}}' opencode -m PROVIDER/MODEL`,

  planLaunch({ args, environment, upstreamSource, defer, readSettings, parseSettings, queryAgent }) {
    const managedFile = MANAGED_FILES.find((path) => "provider" in readSettings(path));
    if (managedFile) return fail(`${managedFile} sets its providers.`);
    if (args[0] === "attach" || getOption(args, "--attach") !== undefined)
      return fail("The server that it attaches to sends the requests. Record that server instead.");
    // opencode merges many files and substitutes variables, so it is asked for the result.
    const config = parseSettings(queryAgent(["debug", "config", "--pure"]).stdout, "json");
    if (!config) return fail("opencode debug config did not print its settings.");
    const provider = (getOption(args, "-m", "--model") ?? asString(config.model))?.split("/")[0];
    if (!provider) return fail("Its provider is unknown. Pass it --model PROVIDER/MODEL.");
    const settings = asObject(getValueAtPath(config, ["provider", provider]));
    if (UNSUPPORTED_PROVIDER.test(asString(settings?.npm) ?? provider))
      return fail(`Deferlab does not relay its provider ${provider}. Pass it another with --model PROVIDER/MODEL.`);

    const baseUrl = asString(getValueAtPath(settings, ["options", "baseURL"])) || DEFAULT_BASE_URLS.get(provider);
    const usesEndpoint = upstreamSource === "endpoint";
    return ok({
      // The AI SDK's base URL includes the /v1 for every protocol.
      upstream: { openai: baseUrl },
      deferralNote: DEFERRAL_SETTING,
      redirect({ openai }) {
        const content = mergeSettings(
          parseSettings(environment.OPENCODE_CONFIG_CONTENT ?? "", "json") ?? {},
          { provider: { [provider]: { options: { baseURL: openai } } } },
          usesEndpoint
            ? { enabled_providers: [provider], provider: { [provider]: { options: { apiKey: "unused" } } } }
            : {},
        );
        return {
          args: [...args],
          environment: {
            OPENCODE_CONFIG_CONTENT: JSON.stringify(content),
            // With a subscription's login, opencode replaces the base URL with the vendor's.
            ...(usesEndpoint && { OPENCODE_AUTH_CONTENT: "{}" }),
            ...(defer && { [DEFERRAL_VARIABLE]: "1" }),
          },
        };
      },
    });
  },
};
