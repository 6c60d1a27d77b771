import type { KeyboardEvent, ReactNode } from "react";

interface TabsProps<Id extends string> {
  /** Names the list, and ties it to its `TabPanel`. */
  label: string;
  tabs: readonly { id: Id; label: ReactNode }[];
  selected: Id;
  onSelect(id: Id): void;
  className?: string;
}

const getTabId = (label: string, id: string): string => `${label}-${id}`.toLowerCase().replaceAll(" ", "-");

export function Tabs<Id extends string>({ label, tabs, selected, onSelect, className = "" }: TabsProps<Id>): ReactNode {
  function onKeyDown(event: KeyboardEvent, index: number): void {
    const targetIndex = { ArrowLeft: index - 1, ArrowRight: (index + 1) % tabs.length, Home: 0, End: -1 }[event.key];
    const tab = targetIndex === undefined ? undefined : tabs.at(targetIndex);
    if (!tab) return;
    event.preventDefault();
    onSelect(tab.id);
    document.getElementById(getTabId(label, tab.id))?.focus();
  }
  return (
    <div role="tablist" aria-label={label} className={`flex min-w-0 gap-4 self-stretch overflow-x-auto ${className}`}>
      {tabs.map((tab, index) => (
        <button
          key={tab.id}
          id={getTabId(label, tab.id)}
          type="button"
          role="tab"
          aria-selected={tab.id === selected}
          tabIndex={tab.id === selected ? 0 : -1}
          onClick={() => onSelect(tab.id)}
          onKeyDown={(event) => onKeyDown(event, index)}
          className="min-h-9 border-y-2 border-[transparent] whitespace-nowrap text-muted -outline-offset-2 hover:text-ink aria-selected:border-b-ink aria-selected:font-medium aria-selected:text-ink"
        >
          {tab.label}
        </button>
      ))}
    </div>
  );
}

interface TabPanelProps {
  label: string;
  selected: string;
  className?: string;
  children: ReactNode;
}

export function TabPanel({ label, selected, className = "", children }: TabPanelProps): ReactNode {
  return (
    <div
      role="tabpanel"
      aria-labelledby={getTabId(label, selected)}
      className={`flex min-h-0 flex-1 flex-col ${className}`}
    >
      {children}
    </div>
  );
}
