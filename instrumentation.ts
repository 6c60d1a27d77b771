/** Next calls this at server startup, so `next start` rejects invalid settings as the launcher does. */
export async function register(): Promise<void> {
  if (process.env.NEXT_RUNTIME === "nodejs") (await import("@/lib/server/read-settings")).exitOnBadSettings();
}
