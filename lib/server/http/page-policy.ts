/** The page holds the access token, so an inline script runs only with the nonce of its own response. */
export function buildContentSecurityPolicy(nonce?: string): string {
  // React evaluates code only in development, to rebuild stacks.
  const scripts = ["'self'", nonce && `'nonce-${nonce}'`, process.env.NODE_ENV === "development" && "'unsafe-eval'"];
  return [
    "default-src 'self'",
    `script-src ${scripts.filter(Boolean).join(" ")}`,
    "script-src-attr 'none'",
    // Monaco writes its theme and its layout as inline styles.
    "style-src 'self' 'unsafe-inline'",
    "img-src 'self' data: blob:",
    "font-src 'self' data:",
    "worker-src 'self' blob:",
    // Import contacts the MCP server whose address the user types.
    "connect-src 'self' http: https:",
    "object-src 'none'",
    "base-uri 'none'",
    "form-action 'self'",
    "frame-ancestors 'none'",
  ].join("; ");
}
