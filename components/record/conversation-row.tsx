import type { ReactNode } from "react";
import { Badge } from "@/components/ui/badge";
import { Icon } from "@/components/ui/icon";
import { METHODS, type ObservedMethod } from "@/lib/core/methods/methods";
import { getModelName } from "@/lib/core/providers/providers";
import type { ConversationReport, TurnLink } from "@/lib/core/traffic/traffic-report";
import { formatDollars, formatPlural } from "@/lib/core/util/numbers";

export type OpenTurn = (link: Pick<TurnLink, "conversation"> & Partial<TurnLink>) => void;

const KIND_LABELS = { main: undefined, subagent: "Subagent", side: "Side request" };
const DETECTED_METHODS: Record<ObservedMethod, { name: string }> = {
  ...METHODS,
  none: { name: "Nothing deferred" },
  "code-mode": { name: "Code mode" },
  addition: { name: "Tools added" },
};

export function ConversationRow({
  conversation,
  onOpenTurn,
}: {
  conversation: ConversationReport;
  /** Absent if the conversation cannot be opened. */
  onOpenTurn?: OpenTurn;
}): ReactNode {
  const { number, kind, title, model, method, requests, retries, summary, transcript } = conversation;
  const metadata = [
    transcript,
    model && getModelName(model),
    transcript && method === "none" ? "No search" : DETECTED_METHODS[method].name,
    formatPlural(requests.length, "request"),
    retries > 0 && formatPlural(retries + 1, "branch", "branches"),
    summary.costUsd ? formatDollars(summary.costUsd) : summary.unpricedModels.length > 0 && "No price",
  ];
  const content = (
    <>
      <span className="flex w-full items-center gap-2">
        <span className="text-muted tabular-nums">{number}</span>
        <span className="min-w-0 flex-1 truncate font-medium">{title || "No message"}</span>
        {KIND_LABELS[kind] && <Badge>{KIND_LABELS[kind]}</Badge>}
        {onOpenTurn && <Icon name="right" className="text-muted" />}
      </span>
      <span className="text-sm text-muted tabular-nums">{metadata.filter(Boolean).join(" · ")}</span>
    </>
  );
  if (!onOpenTurn) return <li className="flex flex-col gap-0.5 px-4 py-3">{content}</li>;
  return (
    <li>
      <button
        type="button"
        title="Open it as a run"
        onClick={({ detail }) => detail < 2 && onOpenTurn({ conversation: number })}
        className="flex w-full flex-col gap-0.5 px-4 py-3 text-left -outline-offset-2 hover:bg-sunken"
      >
        {content}
      </button>
    </li>
  );
}
