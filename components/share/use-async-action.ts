import { useState } from "react";
import { explainFailure } from "@/lib/browser/notifications/load-failure";

interface AsyncAction {
  busy: boolean;
  failure?: string;
  /** `work` fails by throwing, or by resolving to an error message. */
  attempt(work: () => Promise<string | void>): void;
}

/** Tracks an action's `busy` and `failure` state, to be shown beside its button. */
export function useAsyncAction(): AsyncAction {
  const [state, setState] = useState<Omit<AsyncAction, "attempt">>({ busy: false });
  function attempt(work: () => Promise<string | void>): void {
    setState({ busy: true });
    void work()
      .catch(async (error: unknown) => (await explainFailure(error)).text)
      .then((failure) => setState({ busy: false, failure: failure ?? undefined }));
  }
  return { ...state, attempt };
}
