import { NextResponse, type NextRequest } from "next/server";
import { buildContentSecurityPolicy } from "./lib/server/http/page-policy";

/** Next finds the nonce in the request's policy, and puts it on the scripts that start the page. */
export function proxy(request: NextRequest): NextResponse {
  const nonce = crypto.randomUUID();
  const policy = buildContentSecurityPolicy(nonce);
  const headers = new Headers(request.headers);
  headers.set("content-security-policy", policy);
  headers.set("x-nonce", nonce);
  return NextResponse.next({ request: { headers }, headers: { "content-security-policy": policy } });
}

// Match pages only: Next truncates the body of any request that passes through this proxy at 10 MB.
export const config = {
  matcher: [{ source: "/((?!api/|sim/|_next/).*)", missing: [{ type: "header", key: "content-type" }] }],
};
