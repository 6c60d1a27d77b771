import { contentStore } from "@/lib/browser/worker/shared-content-store";
import type { EditedPrices } from "@/lib/core/cost/cost-settings";
import type { RunContext } from "@/lib/core/run/read-branch";
import type { Run } from "@/lib/core/run/run";
import { buildPresentation } from "./build-presentation";
import type { Presentation } from "./presentation";

export function getPresentation(run: Run, context: RunContext, edits?: EditedPrices[]): Promise<Presentation> {
  return buildPresentation(contentStore, run, context, edits);
}
