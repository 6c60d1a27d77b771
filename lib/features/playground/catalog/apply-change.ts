import { notifyError, requestConfirmation } from "@/lib/browser/notifications/toast-store";
import { getRun } from "@/lib/browser/persistence/playground-store";
import type { Problem } from "@/lib/core/catalog/problems/problem";
import { formatPlural } from "@/lib/core/util/numbers";
import { fail, getErrorMessage, ok, type Result } from "@/lib/core/util/result";
import { applyCatalogChange } from "./catalog-actions";
import { applyCatalogFix, applySourceEdit } from "./catalog-store";
import type { SourcePage } from "./source-jobs";

export const TOOL_TOO_LARGE_MESSAGE =
  "This tool is too large for the editor. Export the catalog, edit the file and import it again.";

function confirmOverwrite(names: string[]): Promise<boolean> {
  const subject = names.length > 1 ? `${names[0]} and ${formatPlural(names.length - 1, "other tool")}` : names[0];
  return requestConfirmation({
    title: "Apply your edits to a changed catalog?",
    text: `After you typed these edits, another change replaced or removed ${subject}. Applying them puts your version in the catalog.`,
    confirm: "Apply my edits",
  });
}

/** Replaces the tools of `page` with the tools parsed from `text`. */
export async function applyEdit(page: SourcePage, text: string, message: string): Promise<Result<boolean>> {
  try {
    const { setup } = getRun();
    const change = await applySourceEdit(setup, { ...page, text: undefined }, text);
    if (!change.ok) return change;
    const { id, upFront, notices, conflicts = [] } = change.value;
    if (conflicts.length > 0 && !(await confirmOverwrite(conflicts))) return ok(false);
    if (getRun().setup.catalog !== setup.catalog) return fail("The catalog has changed. Apply your edits again.");
    const isUnchanged = id === setup.catalog && upFront.join() === setup.upFront.join();
    const problemsNote = notices.total > 0 ? ` See Problems for ${formatPlural(notices.total, "notice")}.` : "";
    return await applyCatalogChange(change, `${isUnchanged ? "The catalog is unchanged." : message}${problemsNote}`);
  } catch (error) {
    return fail(getErrorMessage(error));
  }
}

/** Applies the fix for `problem`, or all fixes if it is omitted. */
export async function applyFix(message: string, problem?: Problem): Promise<void> {
  try {
    const applied = await applyCatalogChange(await applyCatalogFix(getRun().setup, problem), message);
    if (!applied.ok) notifyError(applied.error);
  } catch (error) {
    notifyError(error);
  }
}
