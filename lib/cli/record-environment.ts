import type { BaseUrls, Environment } from "@/lib/core/agents/agent";
import { httpUrlSchema, SETTINGS_VARIABLE_PATTERN, type Settings } from "@/lib/server/read-settings";
import { resolveEndpointUpstream, type Upstream } from "@/lib/server/relay/upstream";

const VENDOR_BASE_URLS = {
  ANTHROPIC_BASE_URL: "https://api.anthropic.com",
  OPENAI_BASE_URL: "https://api.openai.com/v1",
};
/** The SDKs fail to start without an API key. */
const PLACEHOLDER_KEY = "unused";

function parseBaseUrl(name: string, text: string): string {
  const read = httpUrlSchema.safeParse(text);
  if (!read.success) throw new Error(`${name} ${read.error.issues[0]?.message}.`);
  return read.data;
}

const stripV1Suffix = (url: string): string => url.replace(/\/v1$/, "");

export function chooseUpstream(
  { endpoint, to }: { endpoint?: string; to?: string },
  environment: Environment,
  settings: Settings,
  agentUrls: Partial<BaseUrls> = {},
): Upstream {
  if (endpoint !== undefined && to !== undefined) throw new Error("Give --endpoint or --to, not both.");
  if (endpoint !== undefined) {
    const upstream = resolveEndpointUpstream(endpoint, settings);
    if (!upstream.ok) throw new Error(upstream.error.message);
    return upstream.value;
  }
  if (to !== undefined) {
    const baseUrl = parseBaseUrl("--to", to);
    const url = stripV1Suffix(baseUrl);
    // A URL that ends in another API version, such as /api/paas/v4, is already a complete OpenAI base URL.
    const isVersioned = /\/v\d+[a-z\d]*(\/openai)?$/.test(new URL(url).pathname) && url === baseUrl;
    return { name: new URL(url).host, url, openaiUrl: isVersioned ? url : undefined };
  }
  const agentUrl = agentUrls.anthropic ?? agentUrls.openai;
  if (agentUrl !== undefined) {
    const baseUrl = parseBaseUrl("The base URL in the agent's settings", agentUrl);
    return { name: new URL(baseUrl).host, url: stripV1Suffix(baseUrl), openaiUrl: agentUrls.openai && baseUrl };
  }
  const getBaseUrl = (name: keyof typeof VENDOR_BASE_URLS): string =>
    parseBaseUrl(name, environment[name]?.trim() || VENDOR_BASE_URLS[name]);
  const [url, openaiUrl] = [stripV1Suffix(getBaseUrl("ANTHROPIC_BASE_URL")), getBaseUrl("OPENAI_BASE_URL")];
  return { name: [...new Set([url, openaiUrl].map((each) => new URL(each).host))].join(" and "), url, openaiUrl };
}

/**
 * Returns `environment` for the recorded command, with the recording's `baseUrls`, if any. The command keeps its own keys,
 * except the one that the relay adds for `upstream`.
 */
export function buildCommandEnvironment(
  environment: Environment,
  baseUrls: BaseUrls | undefined,
  upstream: Upstream,
  { endpoints }: Settings,
): Environment {
  // The launcher lists the variables that it loaded from Deferlab's .env files. Keys among them are Deferlab's.
  const fileVariables = environment.DEFERLAB_FILE_VARIABLES?.split(",") ?? [];
  const withheldKeys = fileVariables.filter((name) => endpoints.some(({ keyVariable }) => keyVariable === name));
  const childEnvironment: Environment = Object.fromEntries(
    Object.entries(environment).filter(
      ([name]) => !SETTINGS_VARIABLE_PATTERN.test(name) && !withheldKeys.includes(name),
    ),
  );
  const suppliedVariable = endpoints.find(({ id }) => id === upstream.endpoint)?.keyVariable;
  if (suppliedVariable) childEnvironment[suppliedVariable] = PLACEHOLDER_KEY;
  if (baseUrls)
    Object.assign(childEnvironment, { ANTHROPIC_BASE_URL: baseUrls.anthropic, OPENAI_BASE_URL: baseUrls.openai });
  // With any other base URL than Anthropic's, Claude Code would stop deferring.
  childEnvironment.ENABLE_TOOL_SEARCH ??= "true";
  if (upstream.endpoint !== undefined) {
    if (!childEnvironment.ANTHROPIC_AUTH_TOKEN) childEnvironment.ANTHROPIC_API_KEY ||= PLACEHOLDER_KEY;
    childEnvironment.OPENAI_API_KEY ||= PLACEHOLDER_KEY;
  }
  // A proxy could not reach this machine's loopback, and must not see the base URL.
  if (Object.keys(childEnvironment).some((name) => /^(https?|all)_proxy$/i.test(name))) {
    const noProxy = childEnvironment.no_proxy ?? childEnvironment.NO_PROXY;
    if (noProxy !== "*")
      childEnvironment.NO_PROXY = childEnvironment.no_proxy = [noProxy, "127.0.0.1"].filter(Boolean).join(",");
  }
  return childEnvironment;
}
