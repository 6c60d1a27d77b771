import type { ReactNode } from "react";
import { Button } from "@/components/ui/button";
import { useRun } from "@/lib/browser/persistence/playground-store";
import { computeConversationsPerMinute } from "@/lib/core/cost/usage-totals";
import { formatCount } from "@/lib/core/util/numbers";
import { changeCostSettings, getAccountLimits, useCostSettings } from "@/lib/features/decide/cost-settings-store";
import { computePlanMetrics, type PlanMetrics } from "@/lib/features/decide/scenario";
import type { Decision } from "@/lib/features/decide/tokens-jobs";
import { NumberField } from "./number-field";
import { Section } from "./decision-view";

const rateFormat = new Intl.NumberFormat("en-US", { maximumSignificantDigits: 2 });

export function LimitsSection({ scenario, recommendation }: Decision): ReactNode {
  const run = useRun((current) => current);
  const costSettings = useCostSettings();
  const limits = getAccountLimits(costSettings, run);
  const edited = (costSettings.tokensPerMinute ?? costSettings.requestsPerMinute) !== undefined;

  function describeThroughput(metrics: PlanMetrics): string {
    if (metrics.maxPromptTokens > limits.tokens) return "none, since one request is over the token limit";
    const { count, limitedBy } = computeConversationsPerMinute(metrics, limits);
    return `${count < 10 ? rateFormat.format(count) : formatCount(Math.floor(count))}, limited by ${limitedBy}`;
  }
  const resetLimits = (): void =>
    changeCostSettings({ tokensPerMinute: undefined, requestsPerMinute: undefined }, "Limits reset.");
  return (
    <Section
      title="Rate limits"
      note={limits.from}
      action={
        edited && (
          <Button small onClick={resetLimits}>
            Reset limits
          </Button>
        )
      }
    >
      <div className="grid grid-cols-2 gap-3 @3xl:grid-cols-7">
        <NumberField
          label="Tokens a minute"
          min={1}
          max={1e10}
          integer
          value={limits.tokens}
          onChange={(tokensPerMinute) => changeCostSettings({ tokensPerMinute })}
        />
        <NumberField
          label="Requests a minute"
          min={1}
          max={1e7}
          integer
          value={limits.requests}
          onChange={(requestsPerMinute) => changeCostSettings({ requestsPerMinute })}
        />
      </div>
      <p className="text-sm">
        Conversations that fit in a minute:{" "}
        <b className="font-semibold">{describeThroughput(recommendation.metrics)}</b>. With every tool:{" "}
        <b className="font-semibold">{describeThroughput(computePlanMetrics(scenario))}</b>.{" "}
        <span className="text-muted">Cached tokens count toward the limit.</span>
      </p>
    </Section>
  );
}
