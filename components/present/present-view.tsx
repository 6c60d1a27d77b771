import { useCallback, useEffect, useRef, useState, type KeyboardEvent, type ReactNode } from "react";
import { ChooseCall, isUnsure } from "@/components/playground/run/choose-call";
import { NextStage } from "@/components/shell/next-stage";
import { Badge } from "@/components/ui/badge";
import { Button, IconButton } from "@/components/ui/button";
import { useModal } from "@/components/ui/dialog";
import { DialogToasts } from "@/components/ui/toast-stack";
import { useJob } from "@/components/ui/use-job";
import { getSelectedEndpoint, useEndpoints } from "@/lib/browser/backend/endpoint-store";
import { changeView, getPlayground, getRun, usePlayground, useRun } from "@/lib/browser/persistence/playground-store";
import { withRun } from "@/lib/core/document/playground";
import { getBranch } from "@/lib/core/run/branches";
import { isTurn } from "@/lib/core/run/run";
import { LOCAL_MODEL_ID, SIMULATOR_ID } from "@/lib/core/transport/endpoints";
import { useActivity } from "@/lib/features/playground/run/activity-store";
import { useRunSnapshot } from "@/lib/features/playground/run/run-snapshot-store";
import { chooseCall, stepRun, stopRun } from "@/lib/features/playground/run/step-actions";
import { loadPresentation } from "@/lib/features/present/load-presentation";
import { PresentControls } from "./present-controls";
import { SlideView } from "./slide-view";
import { TotalsView } from "./totals-view";
import { useFlipAnimation } from "./use-flip-animation";

function toggleFullScreen(element: HTMLElement | null): void {
  // If the browser rejects the request, Present still fills the window, so the error is ignored.
  (document.fullscreenElement ? document.exitFullscreen() : element?.requestFullscreen?.())?.catch(() => undefined);
}

export default function PresentView({ onClose }: { onClose(): void }): ReactNode {
  const dialog = useRef<HTMLDialogElement>(null);
  const screen = useRef<HTMLDivElement>(null);
  const scroller = useRef<HTMLDivElement>(null);
  const run = useRun((currentRun) => currentRun);
  const { value: presentation, fresh: isFresh } = useJob(
    useCallback(() => loadPresentation(withRun(getPlayground(), run)), [run]),
  );
  const title = usePlayground(({ playground }) => playground.title);
  const requestedIndex = usePlayground(({ playground }) => playground.view.present ?? 0);
  const endpoint = useEndpoints(getSelectedEndpoint);
  const busy = useActivity((activity) => activity.busy !== undefined);
  // An arrow key must never use an API key, or let the scripted model continue a real model's run.
  const simulated = getBranch(run).every((node) => !isTurn(node) || node.endpoint === SIMULATOR_ID);
  const canSendWithoutConfirmation = simulated && endpoint.id === SIMULATOR_ID;

  const lastIndex = presentation?.slides.length ?? 0;
  // Retains the slide index while a reply's slides are being built; otherwise the totals slide would flash.
  const [retainedIndex, setRetainedIndex] = useState(0);
  const slideIndex = Math.min(isFresh ? requestedIndex : retainedIndex, lastIndex);
  if (slideIndex !== retainedIndex) setRetainedIndex(slideIndex);
  const slide = presentation?.slides[slideIndex];
  const nextSendsRequest = Boolean(presentation?.unsent) && canSendWithoutConfirmation && slideIndex === lastIndex - 1;
  const turnIndex = (slide ?? presentation?.slides.at(-1))?.step ?? -1;
  const turn = isFresh ? getBranch(run)[turnIndex] : undefined;
  const lastStep = useRunSnapshot(({ snapshot }) => snapshot?.view.steps.at(-1));
  const unsure = slideIndex >= lastIndex - 1 && !!lastStep && isUnsure(lastStep);
  useFlipAnimation(screen, presentation ? slideIndex : -1);
  useModal(dialog);
  useEffect(() => {
    scroller.current?.scrollTo(0, 0);
    // The focused element may have been unmounted with the previous slide, which would break the keyboard shortcuts.
    if (!screen.current?.contains(document.activeElement)) screen.current?.focus();
  }, [slideIndex, presentation]);

  function goToSlide(targetIndex: number): void {
    if (isFresh && getPlayground().view.present !== null)
      changeView({ present: Math.max(0, Math.min(targetIndex, lastIndex)) });
  }
  async function sendNextRequest(): Promise<void> {
    if (busy || !isFresh) return;
    const { leaf } = getRun();
    await stepRun();
    if (getRun().leaf !== leaf && getPlayground().view.present === requestedIndex) changeView({ present: lastIndex });
  }
  async function handleChooseCall(turnId: string, call: string): Promise<void> {
    await chooseCall(turnId, call, false);
    if (!slide && getPlayground().view.present === requestedIndex) changeView({ present: lastIndex - 1 });
  }
  const goForward = (): void => (nextSendsRequest ? void sendNextRequest() : goToSlide(slideIndex + 1));

  function onKeyDown(event: KeyboardEvent): void {
    if ((event.target as Element).closest("form")) return;
    const goBack = (): void => goToSlide(slideIndex - 1);
    const keyHandlers: Record<string, (() => void) | undefined> = {
      ArrowRight: goForward,
      ArrowDown: goForward,
      PageDown: goForward,
      " ": event.target instanceof HTMLButtonElement ? undefined : goForward,
      ArrowLeft: goBack,
      ArrowUp: goBack,
      PageUp: goBack,
      Home: () => goToSlide(0),
      End: () => goToSlide(lastIndex),
      f: () => toggleFullScreen(screen.current),
    };
    const scrolls = event.target instanceof HTMLPreElement && event.target.scrollWidth > event.target.clientWidth;
    const keyHandler = scrolls || event.metaKey || event.ctrlKey || event.altKey ? undefined : keyHandlers[event.key];
    if (keyHandler) event.preventDefault();
    keyHandler?.();
  }

  return (
    <dialog
      ref={dialog}
      aria-label="Present"
      onClose={onClose}
      onKeyDown={onKeyDown}
      className="size-full max-h-none max-w-none"
    >
      <div
        ref={screen}
        data-autofocus
        tabIndex={-1}
        className="flex size-full flex-col bg-surface text-ink outline-none"
      >
        <div className="flex shrink-0 items-center gap-x-3 py-2 pr-2 pl-4 max-sm:gap-x-0">
          {" "}
          <div className="flex min-w-0 flex-1 flex-wrap items-center gap-x-3">
            <h1 className="truncate font-semibold max-md:sr-only">{title}</h1>
            <p className="truncate text-muted">{presentation && `${presentation.model} on ${presentation.surface}`}</p>
            {presentation && (
              <Badge tone="warn" className="max-w-full">
                <span className="truncate">{presentation.origin}</span>
              </Badge>
            )}
          </div>
          {isTurn(turn) && (
            <ChooseCall
              key={turn.id}
              turnIndex={turnIndex}
              turn={turn}
              unsure={unsure}
              onChoose={(call) => handleChooseCall(turn.id, call)}
              formClass="fixed right-4 bottom-16 z-10 max-h-[60dvh] w-md max-w-[calc(100vw-2rem)] overflow-y-auto rounded-lg border shadow-2xl empty:hidden"
            />
          )}
          {document.fullscreenEnabled && (
            <IconButton
              icon="expand"
              className="max-sm:hidden"
              label="Full screen"
              onClick={() => toggleFullScreen(screen.current)}
            />
          )}
          <IconButton icon="close" label="Close" onClick={onClose} />
        </div>
        <div ref={scroller} tabIndex={0} className="flex min-h-0 flex-1 flex-col overflow-y-auto -outline-offset-2">
          {!presentation && <p className="m-auto text-muted">Counting tokens…</p>}
          {presentation && slide && <SlideView slide={slide} presentation={presentation} />}
          {presentation && !slide && (
            <TotalsView presentation={presentation}>
              {presentation.unsent && (
                <p className="flex flex-wrap items-center gap-3">
                  <Button look="primary" onClick={busy ? stopRun : sendNextRequest}>
                    {busy ? "Stop" : `Send the next request to ${endpoint.name}`}
                  </Button>
                  {endpoint.id === SIMULATOR_ID
                    ? "A script will answer."
                    : endpoint.id === LOCAL_MODEL_ID
                      ? "The local model will answer."
                      : "This is a live request, billed to your API key."}
                </p>
              )}
              {!presentation.unsent && (
                <NextStage
                  stage="decide"
                  summary="See what deferring saves at your volume."
                  href="/decide"
                  onClick={onClose}
                >
                  Get a recommendation
                </NextStage>
              )}
            </TotalsView>
          )}
        </div>
        <PresentControls
          slideIndex={slideIndex}
          titles={[...(presentation?.slides.map((each) => each.title) ?? []), "Totals"]}
          hint={
            busy
              ? `Waiting for ${endpoint.name}…`
              : nextSendsRequest
                ? "Next sends a request to the simulator"
                : undefined
          }
          onNavigate={goToSlide}
          onNext={goForward}
        />
      </div>
      <DialogToasts />
    </dialog>
  );
}
