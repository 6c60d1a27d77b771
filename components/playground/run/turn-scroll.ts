import { useEffect, useEffectEvent, useLayoutEffect, useRef, type RefObject } from "react";
import { create } from "zustand";
import { changeView, getRun } from "@/lib/browser/persistence/playground-store";
import { useActivity } from "@/lib/features/playground/run/activity-store";

/** Scrolling down to within this distance of the end resumes auto-scroll. */
const AUTO_SCROLL_THRESHOLD_PIXELS = 32;

/** The pending scroll target. It is retained until the Run pane mounts, which on a phone happens later. */
const useScrollTarget = create<{ runId?: string; turnIndex?: number }>(() => ({}));

/** Selects a turn and brings it into view. */
export function showTurn(turnIndex: number): void {
  changeView({ selected: turnIndex });
  useScrollTarget.setState({ runId: getRun().id, turnIndex });
}

interface TurnScrollOptions {
  runId: string;
  turnCount: number;
  /** In a virtualized list, the total height changes as rows are measured. */
  estimatedHeight?: number;
  /** Whether `scrollTo` can reach every turn yet. */
  ready: boolean;
  /** Returns whether it scrolled. */
  scrollTo(turnIndex: number): boolean;
}

/**
 * Keeps the end of a run in view from a step until the user scrolls up, and goes to the turn that `showTurn` names.
 * Returns the scroller's `onScroll`.
 */
export function useTurnScroll(scroller: RefObject<HTMLElement | null>, list: TurnScrollOptions): () => void {
  const { runId, turnCount, estimatedHeight, ready } = list;
  const busy = useActivity((activity) => activity.busy);
  const sending = useActivity((activity) => activity.sending);
  // The list shows the previous run until the worker has built the view of the target's.
  const targetIndex = useScrollTarget((target) => (target.runId === runId ? target.turnIndex : undefined));
  const following = useRef(true);
  const lastTop = useRef(0);

  function onScroll(): void {
    if (!scroller.current) return;
    const { scrollTop, scrollHeight, clientHeight } = scroller.current;
    const distanceToEnd = scrollHeight - scrollTop - clientHeight;
    if (scrollTop < lastTop.current) following.current = distanceToEnd < 2;
    else if (scrollTop > lastTop.current && distanceToEnd < AUTO_SCROLL_THRESHOLD_PIXELS) following.current = true;
    lastTop.current = scrollTop;
  }

  useLayoutEffect(() => {
    following.current = true;
  }, [runId]);
  useLayoutEffect(() => {
    if (busy) following.current = true;
  }, [busy]);
  useLayoutEffect(() => {
    const element = scroller.current;
    if (!element || !following.current || !(turnCount || sending)) return;
    element.scrollTo({ top: element.scrollHeight });
    lastTop.current = element.scrollTop;
  }, [scroller, runId, turnCount, busy, sending, estimatedHeight]);

  const scrollToTarget = useEffectEvent((turnIndex: number) => {
    if (list.scrollTo(turnIndex)) following.current = false;
    useScrollTarget.setState({ turnIndex: undefined });
  });
  useEffect(() => {
    if (targetIndex === undefined || !ready) return;
    // A list that has just appeared is still measuring its rows.
    const frame = requestAnimationFrame(() => scrollToTarget(targetIndex));
    return () => cancelAnimationFrame(frame);
  }, [targetIndex, ready]);
  return onScroll;
}
