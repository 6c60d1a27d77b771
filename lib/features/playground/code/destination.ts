import { getProvider } from "@/lib/core/providers/providers";
import type { EndpointInfo } from "@/lib/core/transport/endpoints";

/**
 * The endpoint that exported code sends to. It has only variable names: the page has no API key, and no URL except
 * Baseten's.
 */
export interface Destination {
  keyVariable: string;
  urlVariable: string;
  defaultUrl?: string;
  /** Anthropic reads the key from `x-api-key`; everyone else from `Authorization`. */
  apiKeyHeader?: boolean;
  /** The headers to send besides the key, the content type and the affinity value. */
  headers?: Record<string, string>;
}

export function getDestination({ id, provider, keyVariable = "" }: EndpointInfo): Destination {
  if (id === "baseten" || id === "simulator") {
    return {
      keyVariable: "BASETEN_API_KEY",
      urlVariable: "BASETEN_BASE_URL",
      defaultUrl: "https://inference.baseten.co",
    };
  }
  return {
    keyVariable: /^[a-z_]\w*$/i.test(keyVariable) ? keyVariable : "ENDPOINT_API_KEY",
    urlVariable: "ENDPOINT_URL",
    apiKeyHeader: getProvider(provider).apiKeyHeader,
  };
}

/** The environment variable assignments that precede a command, with "..." for the values that the user must supply. */
export function formatEnvAssignments({ keyVariable, urlVariable, defaultUrl }: Destination): string {
  return `${defaultUrl ? "" : `${urlVariable}=https://... `}${keyVariable}=...`;
}

/** Writes `headers` as further members of an object literal, in TypeScript or Python. */
export function writeHeaderMembers({ headers = {} }: Destination): string {
  return Object.entries(headers)
    .map(([name, value]) => `, "${name}": ${JSON.stringify(value)}`)
    .join("");
}
