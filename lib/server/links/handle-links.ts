import { timingSafeEqual } from "node:crypto";
import { HEADERS, type CreatedLink } from "@/lib/core/transport/endpoints";
import { createRandomId } from "@/lib/core/util/ids";
import { fail, ok } from "@/lib/core/util/result";
import { hashSecret, rejectWithoutToken } from "@/lib/server/http/access";
import {
  createErrorResponse,
  createFailureResponse,
  createJsonResponse,
  LOCAL_RESPONSE_HEADERS,
} from "@/lib/server/http/responses";
import { logMessage } from "@/lib/server/log";
import type { Services } from "@/lib/server/services";
import type { LinkStore, StoredLink, StoreResult } from "./link-store";

/** 130 random bits. */
const ID_LENGTH = 26;
const ID_PATTERN = new RegExp(`^[a-z2-7]{${ID_LENGTH}}$`);

async function findLink(links: LinkStore, id: string): Promise<StoreResult<StoredLink>> {
  const found = ID_PATTERN.test(id) ? await links.get(id) : ok(undefined);
  if (!found.ok) return found;
  if (found.value) return ok(found.value);
  const message =
    "No short link has this id: it has expired, was deleted, or was cut off. Ask its sender for a new one.";
  return fail({ type: "not_found", message });
}

export async function handleCreateLink(request: Request, { settings, limit, links }: Services): Promise<Response> {
  const rejection = rejectWithoutToken(request, settings, "Making a short link");
  if (rejection) return rejection;
  const expiresIn = new URL(request.url).searchParams.get("expiresIn");
  if (expiresIn !== null && !/^[1-9]\d{0,9}$/.test(expiresIn)) {
    return createErrorResponse(
      "bad_request",
      "expiresIn must be a whole number of seconds. Leave it out for no expiry.",
    );
  }
  return limit.links(request, async (readBody) => {
    const unavailableReason = await links.getUnavailableReason();
    if (unavailableReason) return createErrorResponse("store_unavailable", unavailableReason);
    const body = await readBody();
    if (!body.ok) return body.error;
    if (body.value.length === 0)
      return createErrorResponse("bad_request", "The body is empty. Send the bytes to store.");

    const id = createRandomId(ID_LENGTH);
    const deleteSecret = createRandomId(ID_LENGTH);
    const expiresAt = expiresIn ? Date.now() + Number(expiresIn) * 1000 : Infinity;
    const stored = await links.put(id, { secretDigest: hashSecret(deleteSecret), expiresAt, bytes: body.value });
    logMessage(`link ${stored.ok ? "created" : stored.error.type} ${body.value.length} B`);
    if (!stored.ok) return createFailureResponse(stored.error);
    const created: CreatedLink = { id, deleteSecret, expiresAt: expiresIn && new Date(expiresAt).toISOString() };
    return createJsonResponse(created, 201);
  });
}

export function handleReadLink(request: Request, id: string, { limit, links }: Services): Promise<Response> {
  return limit.links(request, async () => {
    const link = await findLink(links, id);
    if (!link.ok) return createFailureResponse(link.error);
    return new Response(link.value.bytes, {
      headers: { ...LOCAL_RESPONSE_HEADERS, "content-type": "application/octet-stream" },
    });
  });
}

export async function handleDeleteLink(
  request: Request,
  id: string,
  { settings, limit, links }: Services,
): Promise<Response> {
  const rejection = rejectWithoutToken(request, settings, "Deleting a short link");
  if (rejection) return rejection;
  return limit.links(request, async () => {
    const link = await findLink(links, id);
    if (!link.ok) return createFailureResponse(link.error);
    if (!timingSafeEqual(hashSecret(request.headers.get(HEADERS.deleteSecret) ?? ""), link.value.secretDigest)) {
      return createErrorResponse(
        "wrong_secret",
        `Send the secret that this link was made with, as ${HEADERS.deleteSecret}.`,
      );
    }
    const deleted = await links.delete(id);
    logMessage(`link ${deleted.ok ? "deleted" : deleted.error.type}`);
    if (!deleted.ok) return createFailureResponse(deleted.error);
    return new Response(null, { status: 204, headers: LOCAL_RESPONSE_HEADERS });
  });
}
