import { resolve } from "node:path";
import envPaths from "env-paths";
import * as z from "zod";
import { PROVIDER_IDS, type ProviderId } from "@/lib/core/providers/providers";
import { LOCAL_MODEL_ID, SIMULATOR_ID } from "@/lib/core/transport/endpoints";
import { fail, ok, type Result } from "@/lib/core/util/result";
import type { ServerFailure } from "./http/responses";

/** The endpoint that needs only a key. */
export const DEFAULT_ENDPOINT_ID = "baseten";

/** Deferlab's own settings, which no process that it starts inherits. */
export const SETTINGS_VARIABLE_PATTERN = /^(?:DEFERLAB_|REDIS_URL$)/;

export interface Endpoint {
  id: string;
  name: string;
  provider: ProviderId;
  /** The base URL, without `/v1`. */
  url: string;
  keyVariable?: string;
  key?: string;
}

export type LimitedWork = "live" | "simulator" | "links";

export interface Settings {
  accessToken?: string;
  dataDirectory: string;
  publicUrl?: string;
  redisUrl?: string;
  endpoints: Endpoint[];
  /** The base URL of the OpenAI-compatible server behind the local model endpoint, without `/v1`. */
  localModelUrl?: string;
  /** The operator's own embedding model. Without it, the default one is downloaded from `modelHubUrl`. */
  embeddingModelDirectory?: string;
  modelHubUrl: string;
  limits: Record<LimitedWork, { perMinute: number; concurrent: number }>;
  linkStoreBytes: number;
  recordingStoreBytes: number;
}

type SettingsEnvironment = Record<string, string | undefined>;

/** Characters that are valid in a header value without escaping. */
const HEADER_VALUE = /^[\x21-\x7e]+$/;

export const accessTokenSchema = z
  .string()
  .min(16, "must have at least 16 characters; `openssl rand -hex 24` makes a good one")
  .regex(HEADER_VALUE, "must be ASCII, with no spaces");

export const httpUrlSchema = z
  .url({ protocol: /^https?$/, abort: true, error: "must be an address that starts with http:// or https://" })
  .transform((text) => new URL(text))
  .refine((url) => !(url.username || url.password || url.search || url.hash), "must have no credentials, ? or #")
  .transform((url) => url.origin + url.pathname.replace(/\/+$/, ""));

/** Strips a trailing `/v1`, because users often copy an OpenAI SDK base URL, which includes it. */
const endpointUrlSchema = httpUrlSchema.transform((url) => url.replace(/\/v1$/, ""));

const jsonSchema = z.string().transform((text, context): unknown => {
  try {
    return JSON.parse(text);
  } catch {
    // The parser's own message quotes the text, which may hold a pasted key.
    context.addIssue("is not valid JSON");
    return z.NEVER;
  }
});

const endpointSchema = z.strictObject({
  id: z.string("is required").regex(/^[a-z0-9][\w.-]*$/i, "must be letters, digits, dots, dashes and underscores"),
  name: z.string().min(1).optional(),
  url: endpointUrlSchema,
  keyVariable: z
    .string()
    .regex(/^[a-z_]\w*$/i, "must be the name of an environment variable, not the key itself")
    .optional(),
  provider: z.enum(PROVIDER_IDS, `must be one of ${PROVIDER_IDS.join(", ")}`).default("gateway"),
});

const RESERVED_IDS = [SIMULATOR_ID, DEFAULT_ENDPOINT_ID, LOCAL_MODEL_ID];

const endpointsSchema = z
  .array(endpointSchema, "must be a list: [{id, url, keyVariable, provider}]")
  .refine(
    (list) => new Set([...RESERVED_IDS, ...list.map(({ id }) => id)]).size === list.length + RESERVED_IDS.length,
    `needs a different id for each endpoint, and none of them "${SIMULATOR_ID}", "${DEFAULT_ENDPOINT_ID}" or "${LOCAL_MODEL_ID}"`,
  );

const positiveIntegerSchema = z.coerce
  .number("must be a number")
  .int("must be a whole number")
  .positive("must be above zero");

function createLimitSchema(perMinute: number, concurrent: number) {
  return z
    .strictObject({
      perMinute: positiveIntegerSchema.default(perMinute),
      concurrent: positiveIntegerSchema.default(concurrent),
    })
    .prefault({});
}

const limitsSchema = z.strictObject({
  live: createLimitSchema(1200, 64),
  simulator: createLimitSchema(12_000, 128),
  links: createLimitSchema(1200, 64),
});

const variablesSchema = z.object({
  BASETEN_BASE_URL: endpointUrlSchema.default("https://inference.baseten.co"),
  DEFERLAB_ENDPOINTS: jsonSchema.pipe(endpointsSchema).default([]),
  DEFERLAB_LOCAL_MODEL: endpointUrlSchema.optional(),
  DEFERLAB_EMBEDDING_MODEL: z
    .string()
    .transform((path) => resolve(path))
    .optional(),
  HF_ENDPOINT: httpUrlSchema.default("https://huggingface.co"),
  DEFERLAB_ACCESS_TOKEN: accessTokenSchema.optional(),
  DEFERLAB_DATA_DIR: z.string().default(() => envPaths("deferlab", { suffix: "" }).data),
  DEFERLAB_PUBLIC_URL: httpUrlSchema.optional(),
  DEFERLAB_LIMITS: jsonSchema.pipe(limitsSchema).prefault("{}"),
  DEFERLAB_LINK_STORE_MB: positiveIntegerSchema.default(1024),
  DEFERLAB_RECORDING_STORE_MB: positiveIntegerSchema.default(1024),
  REDIS_URL: z.url({ protocol: /^rediss?$/, error: "must start with redis:// or rediss://" }).optional(),
});

/** A failure is one line that names the variable and never quotes its value. */
export function readSettings(environment: SettingsEnvironment): Result<Settings> {
  const readVariable = (name: string): string | undefined => environment[name]?.trim() || undefined;
  const parsed = variablesSchema.safeParse(
    Object.fromEntries(Object.keys(variablesSchema.shape).map((name) => [name, readVariable(name)])),
  );
  if (!parsed.success) {
    return fail(parsed.error.issues.map(({ path, message }) => `${z.core.toDotPath(path)}: ${message}.`).join(" "));
  }
  const values = parsed.data;
  const allEndpoints: Endpoint[] = [
    {
      id: DEFAULT_ENDPOINT_ID,
      name: "Baseten",
      provider: "baseten",
      url: values.BASETEN_BASE_URL,
      keyVariable: "BASETEN_API_KEY",
    },
    ...values.DEFERLAB_ENDPOINTS.map((entry) => ({ ...entry, name: entry.name ?? entry.id })),
  ];
  for (const entry of allEndpoints) {
    entry.key = entry.keyVariable && readVariable(entry.keyVariable);
    if (entry.key && !HEADER_VALUE.test(entry.key)) return fail(`${entry.keyVariable}: must be ASCII, with no spaces.`);
  }
  return ok({
    accessToken: values.DEFERLAB_ACCESS_TOKEN,
    dataDirectory: resolve(values.DEFERLAB_DATA_DIR),
    publicUrl: values.DEFERLAB_PUBLIC_URL,
    redisUrl: values.REDIS_URL,
    endpoints: allEndpoints,
    localModelUrl: values.DEFERLAB_LOCAL_MODEL,
    embeddingModelDirectory: values.DEFERLAB_EMBEDDING_MODEL,
    modelHubUrl: values.HF_ENDPOINT,
    limits: values.DEFERLAB_LIMITS,
    linkStoreBytes: values.DEFERLAB_LINK_STORE_MB * 1024 * 1024,
    recordingStoreBytes: values.DEFERLAB_RECORDING_STORE_MB * 1024 * 1024,
  });
}

export function hasKey({ keyVariable, key }: Endpoint): boolean {
  return keyVariable === undefined || key !== undefined;
}

/** Returns the endpoint with this `id`. Fails if it is not configured or lacks its key. */
export function findEndpoint(id: string, { endpoints }: Settings): Result<Endpoint, ServerFailure> {
  const found = endpoints.find((each) => each.id === id);
  if (!found) {
    const ids = [SIMULATOR_ID, ...endpoints.map((each) => each.id)].join(", ");
    const message = `No endpoint has this id. Choose one of ${ids}, or add it to DEFERLAB_ENDPOINTS.`;
    return fail({ type: "not_found", message });
  }
  if (hasKey(found)) return ok(found);
  return fail({ type: "no_key", message: `${found.name} has no key. Set ${found.keyVariable} and restart Deferlab.` });
}

export function exitOnBadSettings(): void {
  const settings = readSettings(process.env);
  if (settings.ok) return;
  console.error(`deferlab: ${settings.error}`);
  process.exit(2);
}
