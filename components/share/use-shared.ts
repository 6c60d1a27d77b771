import { useEffect, useState } from "react";
import { explainFailure } from "@/lib/browser/notifications/load-failure";
import type { PlaygroundDocument } from "@/lib/core/document/playground";
import { fail, type Result } from "@/lib/core/util/result";
import type { SharedDocument } from "@/lib/features/share/build-shared-document";
import { makeLink, makeShared } from "@/lib/features/share/share-actions";
import type { ShareOptions } from "@/lib/features/share/share-context";

interface ShareResult {
  shared?: SharedDocument;
  /** The link's fragment, or why there is none. */
  fragment?: Result<string>;
}

/**
 * The shared document and link for exactly these `choices`. A stale result may contain data excluded since, so it is
 * never returned.
 */
export function useShared(
  source: PlaygroundDocument,
  choices: ShareOptions,
): ShareResult & { summary?: Omit<SharedDocument, "playground"> } {
  const [result, setResult] = useState<ShareResult & { source: PlaygroundDocument; choices: ShareOptions }>();
  useEffect(() => {
    let active = true;
    let shared: SharedDocument | undefined;
    const publishResult = (fragment?: Result<string>): unknown =>
      active && setResult({ source, choices, shared, fragment });
    async function buildShare(): Promise<void> {
      shared = await makeShared(source, choices);
      publishResult();
      if (active) publishResult(await makeLink(shared.playground));
    }
    buildShare().catch(async (error: unknown) => publishResult(fail((await explainFailure(error)).text)));
    return () => void (active = false);
  }, [source, choices]);
  // The previous `summary` stays until the next arrives, so that the checkboxes do not move under the pointer.
  return { ...(result?.source === source && result.choices === choices && result), summary: result?.shared };
}
