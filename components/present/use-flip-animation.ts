import { useLayoutEffect, useRef, type RefObject } from "react";

const ANIMATION_OPTIONS = { duration: 900, easing: "cubic-bezier(0.5, 0, 0.2, 1)", fill: "backwards" } as const;
const STAGGER_MILLISECONDS = 120;

interface TileLayout {
  box: DOMRect;
  inPrompt: boolean;
}

/** Runs a FLIP animation on each tool tile that a change of `slideIndex` moves into or out of the prompt. */
export function useFlipAnimation(container: RefObject<HTMLElement | null>, slideIndex: number): void {
  const layouts = useRef(new Map<string | undefined, TileLayout>());
  useLayoutEffect(() => {
    const prefersReducedMotion = matchMedia("(prefers-reduced-motion: reduce)").matches;
    const previousLayouts = layouts.current;
    layouts.current = new Map();
    let animatedCount = 0;
    for (const tile of container.current?.querySelectorAll<HTMLElement>("[data-tool]") ?? []) {
      for (const animation of tile.getAnimations()) if (!(animation instanceof CSSTransition)) animation.finish();
      const [from, to] = [
        previousLayouts.get(tile.dataset.tool),
        { box: tile.getBoundingClientRect(), inPrompt: !!tile.closest(".segment-row") },
      ];
      layouts.current.set(tile.dataset.tool, to);
      if (prefersReducedMotion || !from || from.inPrompt === to.inPrompt) continue;
      const translate = `${from.box.x - to.box.x}px ${from.box.y - to.box.y}px`;
      tile.animate(
        { translate: [translate, "0 0"], zIndex: [2, 2] },
        { ...ANIMATION_OPTIONS, delay: animatedCount++ * STAGGER_MILLISECONDS },
      );
    }
  }, [container, slideIndex]);
}
