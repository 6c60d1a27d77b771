import { createHash, timingSafeEqual } from "node:crypto";
import { HEADERS, type ServerStatus } from "@/lib/core/transport/endpoints";
import type { Settings } from "@/lib/server/read-settings";
import { createErrorResponse } from "./responses";

export function hashSecret(secret: string): Buffer {
  return createHash("sha256").update(secret).digest();
}

/** Failed attempts are not counted: a lockout would let anyone block the users who have the correct token. */
export function getAccessState(request: Request, { accessToken }: Settings): ServerStatus["access"] {
  if (accessToken === undefined) return "off";
  return timingSafeEqual(hashSecret(request.headers.get(HEADERS.token) ?? ""), hashSecret(accessToken))
    ? "unlocked"
    : "locked";
}

/**
 * Returns an error response if `request` lacks the access token. `action` is the message's subject, such as "A live
 * call".
 */
export function rejectWithoutToken(request: Request, settings: Settings, action: string): Response | undefined {
  const access = getAccessState(request, settings);
  if (access === "unlocked") return undefined;
  return access === "off"
    ? createErrorResponse(
        "access_off",
        `${action} needs an access token, and this server has none. Set DEFERLAB_ACCESS_TOKEN, or start it with npm start or deferlab.`,
      )
    : createErrorResponse(
        "locked",
        `${action} needs this server's access token. Open the address that Deferlab printed when it started, or ask whoever runs it for the token and enter it under Endpoint. Scripts send it as ${HEADERS.token}.`,
      );
}
