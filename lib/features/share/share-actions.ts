import { getTokenHeader } from "@/lib/browser/backend/endpoint-store";
import { getPlayground } from "@/lib/browser/persistence/playground-store";
import { readPreference, writePreference } from "@/lib/browser/persistence/preferences";
import { withTexts, type PlaygroundDocument } from "@/lib/core/document/playground";
import { tryParseJson } from "@/lib/core/json/parse-json";
import { asString, getValueAtPath } from "@/lib/core/json/value";
import { explainHostReply, HEADERS, type CreatedLink } from "@/lib/core/transport/endpoints";
import { fail, ok, type Result } from "@/lib/core/util/result";
import { loadJobs } from "@/lib/features/worker-client";
import type { SharedDocument } from "./build-shared-document";
import type { ShareOptions } from "./share-context";

/** The worker already has the current playground's texts, so they are not transferred again. */
function withoutCachedTexts(playground: PlaygroundDocument): PlaygroundDocument {
  const cachedTexts = getPlayground().texts;
  return {
    ...playground,
    texts: Object.fromEntries(Object.entries(playground.texts).filter(([id]) => !(id in cachedTexts))),
  };
}

export async function makeShared(source: PlaygroundDocument, choices: ShareOptions): Promise<SharedDocument> {
  const { playground, ...summary } = await (await loadJobs("document")).makeShared(withoutCachedTexts(source), choices);
  return { playground: withTexts(playground, source.texts), ...summary };
}

/**
 * Sends the worker the texts of a playground derived from the current one. They are retained until the current one's
 * texts change.
 */
export async function injectTexts(playground: PlaygroundDocument): Promise<void> {
  return (await loadJobs("document")).injectTexts(withoutCachedTexts(playground).texts);
}

/** The link's fragment. */
export async function makeLink(playground: PlaygroundDocument): Promise<Result<string>> {
  return (await loadJobs("document")).makeLink(withoutCachedTexts(playground));
}

export async function makeFile(playground: PlaygroundDocument): Promise<Result<Blob>> {
  return (await loadJobs("document")).makeFile(withoutCachedTexts(playground));
}

/** A short link made in this browser, with the secret that deletes it. */
export interface StoredShortLink extends CreatedLink {
  title: string;
  /** Its contents and creation time, which distinguish links to the same playground. */
  about?: string;
}

async function callLinksApi(
  path: string,
  init?: RequestInit,
): Promise<Result<string, { status: number; message: string }>> {
  try {
    const response = await fetch(`/api/links${path}`, init);
    const { status, headers } = response;
    const text = await response.text();
    if (response.ok) return ok(text);
    const serverMessage = headers.has(HEADERS.origin)
      ? asString(getValueAtPath(tryParseJson(text), ["error", "message"]))
      : undefined;
    return fail({ status: serverMessage ? status : 0, message: serverMessage ?? explainHostReply(status) });
  } catch {
    return fail({ status: 0, message: "Deferlab's server cannot be reached. Check that it is running, then retry." });
  }
}

/** Newest first, without those that have expired. */
export function listStoredShortLinks(): StoredShortLink[] {
  const links = JSON.parse(readPreference("short-links") ?? "[]") as StoredShortLink[];
  return links.filter(({ expiresAt }) => expiresAt === null || Date.parse(expiresAt) > Date.now());
}

/** `fragment` is a self-contained link's fragment, which the server stores verbatim. */
export async function createShortLink(
  fragment: string,
  label: Pick<StoredShortLink, "title" | "about">,
  expirySeconds?: number,
): Promise<Result<StoredShortLink>> {
  const query = expirySeconds === undefined ? "" : `?expiresIn=${expirySeconds}`;
  const reply = await callLinksApi(query, { method: "POST", headers: getTokenHeader(), body: fragment });
  if (!reply.ok) return fail(reply.error.message);
  const link = { ...(JSON.parse(reply.value) as CreatedLink), ...label };
  writePreference("short-links", JSON.stringify([link, ...listStoredShortLinks()]));
  return ok(link);
}

export async function readShortLink(id: string): Promise<Result<string>> {
  const reply = await callLinksApi(`/${id}`);
  return reply.ok ? reply : fail(reply.error.message);
}

/** Resolves to an error message if the link could not be deleted. */
export async function deleteShortLink({ id, deleteSecret }: StoredShortLink): Promise<string | undefined> {
  const headers = { ...getTokenHeader(), [HEADERS.deleteSecret]: deleteSecret };
  const reply = await callLinksApi(`/${id}`, { method: "DELETE", headers });
  if (!reply.ok && reply.error.status !== 404) return reply.error.message;
  writePreference("short-links", JSON.stringify(listStoredShortLinks().filter((link) => link.id !== id)));
}
