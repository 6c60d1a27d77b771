import type { KeyboardEvent, ReactNode } from "react";
import { Button } from "@/components/ui/button";
import { changeRun, useRun } from "@/lib/browser/persistence/playground-store";
import { EXAMPLE_CATALOGS } from "@/lib/core/catalog/examples/example-catalogs";
import { changeSetup } from "@/lib/features/playground/run/setup-actions";
import { stepRun } from "@/lib/features/playground/run/step-actions";

export const FOLLOW_UP_ID = "follow-up";

const CARD = "card px-3 py-2 outline-up-front has-[textarea:focus-visible]:outline-2";
const TEXTAREA = "field-sizing-content block max-h-48 w-full resize-none outline-none";

function stepOnEnter(event: KeyboardEvent): void {
  if (event.key !== "Enter" || event.shiftKey || event.nativeEvent.isComposing) return;
  event.preventDefault();
  void stepRun();
}

/** Cycles through the example catalog's prompts. */
function NextPromptButton({ current, catalog }: { current: string; catalog: string }): ReactNode {
  const prompts = Object.values(EXAMPLE_CATALOGS).find(({ textId }) => textId === catalog)?.prompts ?? [];
  const prompt = prompts[(prompts.indexOf(current) + 1) % prompts.length];
  // A prompt that the user typed is never replaced.
  if (!prompt || prompt === current || (current !== "" && !prompts.includes(current))) return null;
  return (
    <Button small look="quiet" className="-my-1 -mr-1.5 font-normal" onClick={() => changeSetup({ prompt })}>
      Try another
    </Button>
  );
}

/**
 * `said` is the first request's user messages once it is sent or edited; a hand edit can make them differ from
 * `setup.prompt`.
 */
export function PromptCard({ said }: { said?: string[] }): ReactNode {
  const prompt = useRun(({ setup }) => setup.prompt);
  const catalog = useRun(({ setup }) => setup.catalog);
  const isFromOtherCatalog = Object.values(EXAMPLE_CATALOGS).some(
    ({ textId, prompts }) => textId !== catalog && prompts.includes(prompt),
  );
  const differs = said && said.length > 0 && said.join("\n") !== prompt;
  return (
    <div className={CARD}>
      <p className="flex items-center justify-between text-sm text-muted">
        You {!said && <NextPromptButton current={prompt} catalog={catalog} />}
      </p>
      <textarea
        aria-label="Prompt"
        rows={1}
        placeholder="Ask for something that one of the tools can do"
        className={TEXTAREA}
        value={prompt}
        onChange={(event) => changeSetup({ prompt: event.target.value })}
        onKeyDown={stepOnEnter}
      />
      {isFromOtherCatalog && !said && (
        <p className="mt-1 border-t pt-1 text-sm text-warn">
          This prompt came with the example. Write one that your own tools can answer.
        </p>
      )}
      {differs && (
        <p className="mt-1 line-clamp-6 border-t pt-1 text-sm whitespace-pre-wrap text-muted">
          The edited request says: {said.join("\n")}
        </p>
      )}
    </div>
  );
}

export function UserMessageCard({ text }: { text: string }): ReactNode {
  return (
    <div className={CARD}>
      <p className="text-sm text-muted">You</p>
      <p className="line-clamp-12 wrap-anywhere whitespace-pre-wrap">{text}</p>
    </div>
  );
}

export function FollowUpCard({ sending }: { sending: boolean }): ReactNode {
  const followUp = useRun((run) => run.followUp);
  return (
    <div className={CARD}>
      <textarea
        id={FOLLOW_UP_ID}
        aria-label="Follow-up"
        rows={1}
        placeholder="Send a follow-up"
        className={TEXTAREA}
        value={followUp}
        readOnly={sending}
        onChange={({ target: { value } }) => changeRun((run) => ({ ...run, followUp: value }))}
        onKeyDown={stepOnEnter}
      />
    </div>
  );
}
