import { isLoopbackHost } from "@/lib/core/transport/endpoints";

/**
 * Identifies a link's encoding layers and the frozen text that it copies from. Changing either requires a new version.
 */
export const LINK_VERSION = 2;

/** Some browsers reject a longer URL, and just displaying one stalls the page. */
export const MAX_LINK_LENGTH = 1_000_000;

/** Whether `fragment` is a link fragment, complete or truncated. */
export function isLinkFragment(fragment: string): boolean {
  return /^#v(\d+(\.|$)|$)/.test(fragment);
}

/** Whether `address` is a loopback or `file:` URL, which only its own computer can open. */
export function isLocalAddress(address: string): boolean {
  const { protocol, hostname } = new URL(address);
  return protocol === "file:" || isLoopbackHost(hostname);
}

/** The `iframe` element that embeds the link `fragment` from the static site at `address`. */
export function writeEmbedSnippet(address: string, fragment: string): string {
  const src = `${address}/?embed${fragment}`.replaceAll("&", "&amp;");
  const sandbox = "allow-scripts allow-forms allow-downloads allow-popups allow-popups-to-escape-sandbox";
  return `<iframe src="${src}" title="Deferlab" width="100%" height="640" style="border:0" sandbox="${sandbox}" loading="lazy"></iframe>`;
}
