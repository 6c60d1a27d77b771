import { useId, useRef, type KeyboardEvent, type ReactNode } from "react";
import { Button, type ButtonProps } from "./button";

export interface MenuItem {
  label: string;
  /** Draws a divider above the item. */
  startsGroup?: boolean;
  onSelect(): void;
}

/** A button that opens a short list of actions. The browser places it, and closes it on Escape or a click elsewhere. */
export function Menu({ items, ...button }: ButtonProps & { items: readonly MenuItem[] }): ReactNode {
  const id = useId();
  const anchor = `--menu${id}`;
  const list = useRef<HTMLDivElement>(null);
  const getMenuItems = (): HTMLElement[] => [...(list.current?.querySelectorAll("button") ?? [])];

  function onKeyDown(event: KeyboardEvent): void {
    const menuItems = getMenuItems();
    const index = menuItems.indexOf(event.target as HTMLElement);
    const targetIndex = { ArrowDown: (index + 1) % menuItems.length, ArrowUp: index - 1, Home: 0, End: -1 }[event.key];
    if (event.key === "Tab") list.current?.hidePopover();
    if (targetIndex === undefined) return;
    event.preventDefault();
    menuItems.at(targetIndex)?.focus();
  }

  return (
    <>
      <Button aria-haspopup="menu" popoverTarget={id} style={{ anchorName: anchor }} {...button} />
      <div
        ref={list}
        id={id}
        popover="auto"
        role="menu"
        aria-label={button["aria-label"]}
        onToggle={(event) => event.newState === "open" && getMenuItems()[0]?.focus()}
        onKeyDown={onKeyDown}
        style={{
          positionAnchor: anchor,
          positionArea: "bottom span-left",
          positionTryFallbacks: "flip-block, flip-inline, flip-block flip-inline",
        }}
        className="card inset-auto my-1 min-w-44 p-1 text-base font-normal text-ink shadow-lg"
      >
        {items.map(({ label, startsGroup, onSelect }) => (
          <button
            key={label}
            type="button"
            role="menuitem"
            onClick={() => (list.current?.hidePopover(), onSelect())}
            className={`relative block h-8 w-full rounded-md px-2.5 text-left whitespace-nowrap -outline-offset-2 hover:bg-fill focus-visible:bg-fill ${startsGroup ? "mt-2 before:absolute before:inset-x-0 before:-top-1 before:border-t" : ""}`}
          >
            {label}
          </button>
        ))}
      </div>
    </>
  );
}
