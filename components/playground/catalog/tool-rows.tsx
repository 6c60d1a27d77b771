import type { ReactNode } from "react";
import { TONES } from "@/components/ui/badge";
import { Button } from "@/components/ui/button";
import { Icon } from "@/components/ui/icon";
import type { ToolSummary } from "@/lib/core/catalog/tool";
import { formatCount, formatPlural } from "@/lib/core/util/numbers";
import { openTool } from "@/lib/features/playground/catalog/catalog-store";
import { setDeferred } from "@/lib/features/playground/run/setup-actions";

const STATE_STYLES = {
  "up front": { badge: TONES.info, bar: "bg-up-front" },
  loaded: { badge: TONES.good, bar: "bg-loaded" },
  deferred: { badge: TONES.plain, bar: "bg-edge" },
};

/** Adjacent names often share a prefix, so a name that does not fit is truncated in the middle. */
const VISIBLE_SUFFIX_LENGTH = 8;
const BAR_WIDTH = 28;

interface ToolRowProps {
  tool: ToolSummary;
  tokenCount?: number;
  maxTokenCount: number;
  state: keyof typeof STATE_STYLES;
}

export function ToolRow({ tool: { name, about }, tokenCount, maxTokenCount, state }: ToolRowProps): ReactNode {
  const upFront = state === "up front";
  const characters = [...name];
  return (
    <div
      className={`flex h-full items-center gap-2 pr-2.5 pl-3.5 text-sm ${state === "loaded" ? "bg-good-wash" : "hover:bg-sunken"}`}
    >
      <div className="relative flex h-6 min-w-0 flex-1 items-center font-mono hover:underline">
        {/* The width is rounded down to a multiple of 1ch; otherwise the ellipsis leaves a gap. */}
        <span
          aria-hidden
          className="truncate"
          style={{ maxWidth: `calc(round(down, 100% - 1px, 1ch) - ${VISIBLE_SUFFIX_LENGTH}ch + 1px)` }}
        >
          {characters.slice(0, -VISIBLE_SUFFIX_LENGTH).join("")}
        </span>
        <span aria-hidden className="whitespace-pre">
          {characters.slice(-VISIBLE_SUFFIX_LENGTH).join("")}
        </span>
        <button
          type="button"
          aria-haspopup="dialog"
          aria-label={name}
          title={about ? `${name}\n${about}` : name}
          onClick={() => openTool(name)}
          className="absolute inset-0 rounded-sm"
        />
      </div>
      <span className="min-w-7 text-right leading-4 text-muted tabular-nums" title="Tokens, estimated for this model">
        {tokenCount !== undefined && (
          <>
            {formatCount(tokenCount)}
            <span
              className={`ml-auto block h-[3px] min-w-[3px] rounded-full ${STATE_STYLES[state].bar}`}
              style={{ width: (BAR_WIDTH * tokenCount) / maxTokenCount }}
            />
          </>
        )}
      </span>
      <button
        type="button"
        aria-label={`${name}: ${state}`}
        title={upFront ? "Defer it" : "Send it up front"}
        onClick={() => setDeferred([name], upFront)}
        className="flex h-6 w-15 shrink-0 items-center rounded-full"
      >
        <span
          className={`h-[18px] w-full rounded-full text-xs leading-[18px] ring-edge hover:ring-1 ${STATE_STYLES[state].badge}`}
        >
          {state}
        </span>
      </button>
    </div>
  );
}

interface ServerRowProps {
  server: string;
  names: string[];
  collapsed: boolean;
  allUpFront: boolean;
  onToggle(): void;
  onRename(): void;
}

export function ServerRow({ server, names, collapsed, allUpFront, onToggle, onRename }: ServerRowProps): ReactNode {
  const label = server || "No server";
  return (
    <div className="group relative flex h-full items-center gap-2 pr-2.5 pl-2.5">
      <button
        type="button"
        aria-expanded={!collapsed}
        onClick={onToggle}
        className="flex h-6 min-w-0 flex-1 items-center gap-1.5 rounded-md -outline-offset-2"
      >
        <Icon name={collapsed ? "right" : "down"} className="text-muted" />
        <span className="truncate font-semibold">{label}</span>
        <span className="shrink-0 text-sm text-muted">{formatPlural(names.length, "tool")}</span>
      </button>
      {/* With a fine pointer these buttons appear on hover, and are positioned absolutely so that the name keeps its width. */}
      <div className="right-2.5 flex bg-surface group-hover:opacity-100 focus-within:opacity-100 pointer-fine:absolute pointer-fine:opacity-0">
        <Button
          small
          look="quiet"
          aria-haspopup="dialog"
          aria-label={`Rename server ${label}`}
          onClick={onRename}
          className="font-normal"
        >
          Rename
        </Button>
        <Button
          small
          look="quiet"
          aria-label={allUpFront ? `Defer server ${label}` : `Send up front: ${label}`}
          onClick={() => setDeferred(names, allUpFront)}
          className="font-normal"
        >
          {allUpFront ? "Defer" : "Send up front"}
        </Button>
      </div>
    </div>
  );
}
