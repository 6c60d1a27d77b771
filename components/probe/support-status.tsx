import type { ReactNode } from "react";
import { Badge, type Tone } from "@/components/ui/badge";
import { SUPPORT, type Support } from "@/lib/core/providers/support";
import { getProbeStatusLabel, type ProbeStatus } from "@/lib/core/transport/probe-result";

const TONES: Record<Support | ProbeStatus, Tone> = {
  works: "good",
  ignores: "warn",
  "never-restores": "bad",
  "not-callable": "bad",
  "never-searches": "bad",
  rejected: "bad",
  "not-served": "plain",
  inconclusive: "plain",
  unverified: "plain",
};

export function StatusBadge({ status }: { status: Support | ProbeStatus }): ReactNode {
  return (
    <Badge
      tone={TONES[status]}
      className="max-sm:h-auto max-sm:shrink max-sm:rounded-lg max-sm:px-1.5 max-sm:whitespace-normal"
    >
      {getProbeStatusLabel(status)}
    </Badge>
  );
}

const STATUS_DESCRIPTIONS: [Support | ProbeStatus, string][] = [
  ...Object.entries(SUPPORT).map(([support, { effect }]): [Support, string] => [support as Support, effect]),
  ["inconclusive", "The replies prove nothing: a request failed, or the model would not call a tool."],
];

export function BehaviorLegend(): ReactNode {
  return (
    <div className="flex flex-col gap-2">
      <h2 className="font-semibold">How a probe works</h2>
      <p className="text-muted">
        A probe invents a test tool with an argument name that cannot be guessed. It sends the tool three times: up
        front, deferred, and loaded by a search. If the model uses that name, it has seen the schema. Results stay in
        this browser.
      </p>
      <h2 className="mt-2 font-semibold">What the words mean</h2>
      <dl className="grid grid-cols-[auto_1fr] gap-x-3 gap-y-2 text-sm">
        {STATUS_DESCRIPTIONS.map(([status, description]) => (
          <div key={status} className="contents">
            <dt>
              <StatusBadge status={status} />
            </dt>
            <dd className="text-muted">{description}</dd>
          </div>
        ))}
      </dl>
    </div>
  );
}
