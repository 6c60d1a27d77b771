import { tryParseJson } from "@/lib/core/json/parse-json";
import { asObject, asString } from "@/lib/core/json/value";
import { findSurfaceByPath, type SurfaceId } from "@/lib/core/surfaces/surface-ids";

const SURFACE_URL_PATTERN = /^(?:https?:\/\/[^\s/]+)?\/(?:\S*\/)?(?:completions|messages|responses)$/;
/** Paths that an application's own API is unlikely to have, unlike a bare `/messages`. */
const STANDARD_PATH_PATTERN = /\/(?:v1\/(?:messages|responses)|chat\/completions)$/;
/** Vertex and Bedrock carry Messages bodies. The captured group is the model. */
const CLOUD_MESSAGES_PATTERNS = [
  /\/publishers\/anthropic\/models\/(?!count-tokens)([^\s/:]+)(?::|%3A)(?:streamR|r)awPredict$/,
  /\/model\/(\S*(?:anthropic\.|inference-profile)\S+)\/invoke(?:-with-response-stream)?$/,
];
const AZURE_DEPLOYMENT_PATTERN = /\/openai\/deployments\/([^\s/]+)\//;
const UNSUPPORTED_CALL_PATTERN =
  /(?::(?:stream)?(?:generateContent|rawPredict)|\/model\/\S+\/(?:converse|invoke)[\w-]*|\/v1\/completions)$/i;

const removeQuery = (url: string): string => url.replace(/\/?(?:\?\S*)?$/, "");

function findCloudModel(url: string): string | undefined {
  return CLOUD_MESSAGES_PATTERNS.map((pattern) => pattern.exec(url)?.[1]).find(Boolean);
}

/** Returns `word` without its query if it is the URL or path of a model API. */
export function matchApiUrl(word: string): string | undefined {
  if (!/^(?:https?:\/)?\//.test(word)) return undefined;
  const url = removeQuery(word);
  return SURFACE_URL_PATTERN.test(url) || findCloudModel(url) ? url : undefined;
}

export function findUrlSurface(url: string): SurfaceId | undefined {
  const address = removeQuery(url);
  return findCloudModel(address) ? "messages" : findSurfaceByPath(address);
}

/** The model or deployment that a cloud's `url` names in place of the body. */
export function findUrlModel(url = ""): string | undefined {
  const model = findCloudModel(removeQuery(url)) ?? AZURE_DEPLOYMENT_PATTERN.exec(url)?.[1];
  const decoded = model?.replace(/%(3A|2F|40)/gi, decodeURIComponent);
  // An ARN ends in the model's id.
  return decoded?.split("/").at(-1);
}

/** Adds the model that `url` names to the JSON `body`, unless it has one, so that it reads like any other request. */
export function addUrlModel(body: string, url: string | undefined): string {
  const model = findUrlModel(url);
  if (!model || asObject(tryParseJson(body))?.model !== undefined) return body;
  return body.replace(/^\s*\{(\s*)(?=")/, (start, space) => `${start}"model":${JSON.stringify(model)},${space}`);
}

/** Whether a POST of `body` to `url` is a model request, a model request in an unsupported format, or neither. */
export function classifyCall(url: string, body: string): "model" | "unread-call" | "other-call" {
  const address = removeQuery(url);
  if (findCloudModel(address)) return "model";
  if (UNSUPPORTED_CALL_PATTERN.test(address) && !/count-tokens|embed/.test(address)) return "unread-call";
  if (!matchApiUrl(url)) return "other-call";
  const isStandardPath = STANDARD_PATH_PATTERN.test(address);
  if (isStandardPath && /"(?:model|messages|input)"\s*:/.test(body)) return "model";
  const value = asObject(tryParseJson(body));
  const isModelRequest = value
    ? asString(value.model) && (value.messages ?? value.input ?? value.prompt)
    : isStandardPath;
  return isModelRequest ? "model" : "other-call";
}
