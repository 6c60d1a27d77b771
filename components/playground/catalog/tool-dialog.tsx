import { useCallback, useState, type ReactNode } from "react";
import { JsonEditor } from "@/components/editor/json-editor";
import { Callout } from "@/components/ui/badge";
import { Button } from "@/components/ui/button";
import { Dialog } from "@/components/ui/dialog";
import { Empty } from "@/components/ui/pane";
import { useJob } from "@/components/ui/use-job";
import { applyEdit, TOOL_TOO_LARGE_MESSAGE } from "@/lib/features/playground/catalog/apply-change";
import { closeTool, getToolPage, listProblems, useCatalog } from "@/lib/features/playground/catalog/catalog-store";
import { ProblemGroup } from "./problem-group";
import { ToolTokenBreakdown } from "./tool-token-breakdown";

const MAX_VISIBLE_PROBLEMS = 20;

export default function ToolDialog({ catalogIndex }: { catalogIndex: number }): ReactNode {
  const catalog = useCatalog(({ id }) => id);
  const tool = useCatalog(({ tools }) => tools[catalogIndex]);
  const name = tool?.name ?? "";
  const page = useJob(useCallback(() => getToolPage(catalog, catalogIndex), [catalog, catalogIndex])).value;
  const problems = useJob(useCallback(() => listProblems(catalog, MAX_VISIBLE_PROBLEMS, name), [catalog, name]));
  const [input, setInput] = useState<string>();
  const [error, setError] = useState<string>();
  const edited = input !== undefined && input !== page?.text;

  async function saveTool(text: string, message: string): Promise<void> {
    if (!page) return;
    const applied = await applyEdit(page, text, message);
    if (!applied.ok) setError(applied.error);
    else if (applied.value) closeTool();
  }

  return (
    <Dialog
      title={name}
      size="large"
      onClose={closeTool}
      unsaved={edited && `Your changes to ${name} are not saved.`}
      footer={
        <>
          {error && (
            <Callout tone="bad" className="w-full">
              {error}
            </Callout>
          )}
          <Button once className="mr-auto" onClick={() => saveTool("[]", `Removed ${name}.`)}>
            Remove tool
          </Button>
          <Button onClick={closeTool}>Cancel</Button>
          <Button look="primary" disabled={!edited} onClick={() => saveTool(input ?? "", `Saved ${name}.`)}>
            Save
          </Button>
        </>
      }
    >
      <div className="grid gap-4 md:grid-cols-[minmax(0,1fr)_20rem]">
        <div className="flex h-[min(32rem,55dvh)] flex-col overflow-hidden rounded-lg border">
          {page?.text !== undefined ? (
            <JsonEditor
              label="Tool definition"
              wrap
              value={input ?? page.text}
              onChange={(text) => (setInput(text), setError(undefined))}
            />
          ) : (
            <Empty>{page ? TOOL_TOO_LARGE_MESSAGE : "Reading the tool…"}</Empty>
          )}
        </div>
        <div
          tabIndex={0}
          role="group"
          aria-label="Tokens and problems"
          className="flex min-w-0 flex-col gap-3 md:h-[min(32rem,55dvh)] md:overflow-y-auto"
        >
          <ToolTokenBreakdown catalog={catalog} catalogIndex={catalogIndex} />
          {problems.value?.groups.map((group) => (
            <ProblemGroup key={group.items[0]?.rule} group={group} inTool disabled={edited || !problems.fresh} />
          ))}
          <p className="mt-auto text-sm text-muted">
            Add <code>{'"hints": ["an example request"]'}</code> to help the search find this tool. Hints are never sent
            to the model.
          </p>
        </div>
      </div>
    </Dialog>
  );
}
