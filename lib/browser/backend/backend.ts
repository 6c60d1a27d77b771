import { explainHostReply, type ServerStatus } from "@/lib/core/transport/endpoints";
import { createProxySend, type Send } from "@/lib/core/transport/send-request";

/** What the page needs from outside itself. Components ask what a backend offers, never which one it is. */
export interface Backend {
  offers: {
    /** Short links, the recorder, tool calls, and a simulator that outlives the page and answers other programs. */
    server: boolean;
    /** The content security policy lets the page contact a URL that the user types. */
    network: boolean;
    /** Other sites may frame the page. Never true where the page can hold the access token. */
    embedding: boolean;
  };
  /** The manual's first page. The downloaded page has no manual. */
  manualUrl?: string;
  /** The app's root URL, without a trailing slash. */
  getAppUrl(): string;
  /** The URL of the page whose route in the served app is `path`. */
  getPageUrl(path: string): string;
  fetchStatus(headers: Record<string, string>): Promise<ServerStatus>;
  createSend(endpoint: string, headers: Record<string, string>): Send<string | Blob>;
  /** Fetches a file that the build wrote, by its `path` in the served app. */
  fetchAsset(path: string): Promise<Response>;
  /** Resolves to an error message if the page at `path` cannot be opened now. */
  checkPage(path: string, label: string): Promise<string | undefined>;
}

const serverBackend: Backend = {
  offers: { server: true, network: true, embedding: false },
  manualUrl: "/manual/index.html",
  getAppUrl: () => location.origin,
  getPageUrl: (path) => path,
  async fetchStatus(headers) {
    const response = await fetch("/api/status", { headers }).catch(() => undefined);
    if (!response) throw new Error("Deferlab's server could not be reached: it has stopped, or you are offline.");
    if (!response.ok) throw new Error(explainHostReply(response.status));
    return (await response.json()) as ServerStatus;
  },
  createSend: createProxySend,
  fetchAsset: (path) => fetch(path),
  // If `path` cannot be fetched, Next would navigate to the browser's error page and unload this one.
  checkPage: (path, label) =>
    fetch(path, { method: "HEAD", cache: "no-store" }).then(
      ({ ok, status }) => (ok ? undefined : explainHostReply(status)),
      () => `${label} cannot be opened: Deferlab's server has stopped, or you are offline.`,
    ),
};

let activeBackend = serverBackend;

export const getBackend = (): Backend => activeBackend;

/** Replaces the default backend, which calls the route handlers. Call it before the first render. */
export function setBackend(backend: Backend): void {
  activeBackend = backend;
}
