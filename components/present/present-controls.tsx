import type { ReactNode } from "react";
import { Button } from "@/components/ui/button";
import { Icon } from "@/components/ui/icon";

interface PresentControlsProps {
  slideIndex: number;
  /** The title of every slide, including the totals slide. */
  titles: string[];
  /** Describes what Next does when it does more than show the next slide. */
  hint?: string;
  onNavigate(slideIndex: number): void;
  onNext(): void;
}

/** The number that fits the container, whose fixed width keeps Next under the pointer while a new run adds slides. */
const MAX_DOTS = 9;

export function PresentControls({ slideIndex, titles, hint, onNavigate, onNext }: PresentControlsProps): ReactNode {
  return (
    <div className="grid shrink-0 grid-cols-[1fr_auto_1fr] items-center gap-3 px-4 py-2 max-md:grid-cols-1 max-md:gap-1 max-md:border-t max-sm:px-2">
      <p className="text-muted max-md:hidden">← → to move, F for full screen, Esc to close</p>
      <nav aria-label="Slides" className="flex items-center justify-between sm:gap-2">
        <Button
          aria-label="Previous"
          focusableWhenDisabled
          disabled={slideIndex === 0}
          className="max-md:h-11 max-md:w-14"
          onClick={() => onNavigate(slideIndex - 1)}
        >
          <Icon name="left" />
        </Button>
        <div className="flex w-54 min-w-0 items-center justify-center">
          {titles.length > MAX_DOTS
            ? `${slideIndex + 1} of ${titles.length}`
            : titles.map((title, index) => (
                <button
                  key={index}
                  type="button"
                  title={title}
                  aria-label={`${index + 1}. ${title}`}
                  aria-current={index === slideIndex ? "step" : undefined}
                  onClick={() => onNavigate(index)}
                  className="grid size-6 min-w-0 place-items-center rounded-full before:size-2 before:rounded-full before:bg-edge hover:before:bg-muted aria-[current]:before:bg-ink"
                />
              ))}
        </div>
        <Button
          look="primary"
          aria-label="Next"
          focusableWhenDisabled
          disabled={slideIndex === titles.length - 1}
          className="max-md:h-11 max-md:w-14"
          onClick={onNext}
        >
          <Icon name="right" />
        </Button>
      </nav>
      <p
        role="status"
        className="text-right text-muted empty:hidden max-md:order-first max-md:text-center max-md:text-sm"
      >
        {hint}
      </p>
    </div>
  );
}
