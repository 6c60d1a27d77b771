import { getBackend } from "@/lib/browser/backend/backend";
import { PAGE_TEMPLATE_FILE, SHARED_RUN_ELEMENT_ID } from "@/lib/browser/chunks/chunk-manifest";
import type { PlaygroundDocument } from "@/lib/core/document/playground";
import { formatBytes } from "@/lib/core/util/numbers";
import { makeLink } from "./share-actions";

const MAX_PAGE_BYTES = 5_000_000;

/**
 * A page that opens the link `fragment`. A fragment is base64url, so no text of the run is ever parsed as HTML. Throws
 * if the page would exceed MAX_PAGE_BYTES.
 */
export function writeSharedPage(template: string, fragment: string): Blob {
  const sharedRun = `<script type="text/plain" id="${SHARED_RUN_ELEMENT_ID}">${fragment}</script>`;
  const page = new Blob(['<!doctype html><html lang="en"><meta charset="utf-8">', sharedRun, template]);
  if (page.size <= MAX_PAGE_BYTES) return page;
  // Rounded up, so that the size never reads as equal to the limit.
  const size = formatBytes(Math.ceil(page.size / 100_000) * 100_000);
  throw new Error(
    `The page would be ${size}, over the limit of ${MAX_PAGE_BYTES / 1e6} MB, so it was not downloaded. ` +
      "Leave out the other branches and runs, or the turns, under “What you give away”. " +
      "Or press Download and send that file, which opens under Saved in any Deferlab, including a static site.",
  );
}

/** One HTML file that holds `playground` and the app. Rejects if the page template cannot be fetched. */
export async function buildSharedPage(playground: PlaygroundDocument): Promise<Blob> {
  const [fragment, response] = await Promise.all([
    makeLink(playground),
    getBackend()
      .fetchAsset(`/${PAGE_TEMPLATE_FILE}`)
      .catch(() => undefined),
  ]);
  if (!fragment.ok) throw new Error(`“${playground.title}” cannot be downloaded. ${fragment.error}`);
  if (!response?.ok) throw new Error("The page's code could not be downloaded. Check the connection, then retry.");
  return writeSharedPage(await response.text(), fragment.value);
}
