import { inferProvider } from "@/lib/core/providers/providers";
import { httpUrlSchema, readSettings } from "@/lib/server/read-settings";

const PRESETS = new Map([
  ["anthropic", { name: "Anthropic", url: "https://api.anthropic.com", provider: "anthropic" }],
  ["openai", { name: "OpenAI", url: "https://api.openai.com", provider: "openai" }],
]);

type Environment = Record<string, string | undefined>;

/** The error message omits `text`, which may contain a credential. */
function parseUrl(option: string, text: string): string {
  const { data, error } = httpUrlSchema.safeParse(text);
  if (error) throw new Error(`${option} ${error.issues[0]?.message}.`);
  return data;
}

/** Converts `anthropic`, `openai`, `URL` or `NAME=URL` to an entry of DEFERLAB_ENDPOINTS. */
function parseEndpointOption(text: string, environment: Environment): { id: string; [field: string]: unknown } {
  const [, name, address = text] = /^([a-z][\w-]*)=(.*)$/is.exec(text) ?? [];
  const presetId = (name ?? text).toLowerCase();
  const preset = PRESETS.get(presetId);
  const url =
    preset && !name ? preset.url : parseUrl(`--endpoint takes anthropic, openai, URL or NAME=URL. The URL`, address);
  const keyVariable = `${presetId.toUpperCase().replaceAll("-", "_")}_API_KEY`;
  if (preset) return { ...preset, id: presetId, url, keyVariable };
  const { host } = new URL(url);
  const provider = inferProvider({ url });
  return {
    id: name ?? host.replace(/[^\w.-]+/g, "-").replace(/^-/, ""),
    name: name ?? host,
    url,
    // `inferProvider` maps a loopback host to Baseten, which is right only for the simulator.
    provider: provider === "baseten" && !host.includes("baseten") ? "gateway" : provider,
    keyVariable: name && environment[keyVariable]?.trim() ? keyVariable : undefined,
  };
}

/** Writes `--endpoint` and `--local-model` to `environment`, from which the server reads its settings. */
export function applyEndpointOptions(
  { endpoint = [], "local-model": localModel }: { endpoint?: string[]; "local-model"?: string },
  environment: Environment,
): void {
  if (localModel !== undefined) environment.DEFERLAB_LOCAL_MODEL = parseUrl("--local-model", localModel);
  if (endpoint.length === 0) return;
  const settings = readSettings(environment);
  if (!settings.ok) throw new Error(settings.error);
  const entries = JSON.parse(environment.DEFERLAB_ENDPOINTS?.trim() || "[]") as object[];
  for (const entry of endpoint.map((text) => parseEndpointOption(text, environment))) {
    environment.DEFERLAB_ENDPOINTS = JSON.stringify(entries.concat(entry));
    if (!readSettings({ DEFERLAB_ENDPOINTS: environment.DEFERLAB_ENDPOINTS }).ok)
      throw new Error(`--endpoint: the id "${entry.id}" is in use. Choose another with NAME=URL.`);
    entries.push(entry);
  }
}
