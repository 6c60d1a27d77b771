import type { ReactNode } from "react";
import { Button } from "@/components/ui/button";
import { usePersistentState } from "@/components/ui/use-persistent-state";
import { withWritePrices } from "@/lib/core/cost/cost";
import { applyPriceEdits, changeOnePrice, describeTier } from "@/lib/core/cost/pricing";
import type { Prices } from "@/lib/core/providers/provider";
import { getModelName } from "@/lib/core/providers/providers";
import type { Target } from "@/lib/core/providers/target";
import { formatCount } from "@/lib/core/util/numbers";
import { editPrices, useCostSettings } from "@/lib/features/decide/cost-settings-store";
import { NumberField } from "./number-field";
import { Section } from "./decision-view";

const LABELS: Record<keyof Prices, string> = {
  input: "Input price",
  cached: "Cached price",
  output: "Output price",
  write: "Cache write price",
  writeForHour: "One-hour write price",
};

export function PricesSection({ target }: { target: Target }): ReactNode {
  const { model: slug, cache } = target;
  const priceOverrides = useCostSettings().prices;
  const { prices, pricesFrom } = applyPriceEdits(target, priceOverrides);
  const edited = priceOverrides?.some(({ model }) => model === slug);
  // An unpriced model stays unpriced until input, cached and output are entered, because unknown is not zero.
  const [partial, setPartial] = usePersistentState<Partial<Prices>>(`prices ${slug}`, {});
  const values = prices ? withWritePrices(prices, cache) : partial;
  const keys: (keyof Prices)[] = ["input", "cached", "output"];
  if (values.write !== undefined && (cache.write > 1 || values.write !== values.input)) keys.push("write");
  if (prices && cache.writeForHour) keys.push("writeForHour");

  function changePrice(key: keyof Prices, value: number): void {
    const enteredPrices = { ...partial, [key]: value };
    const { input, cached, output } = enteredPrices;
    const complete = input !== undefined && cached !== undefined && output !== undefined;
    if (prices) editPrices(slug, changeOnePrice(target, prices, key, value));
    else if (complete) editPrices(slug, { input, cached, output });
    setPartial(prices || complete ? {} : enteredPrices);
  }
  return (
    <Section
      title={`Prices of ${getModelName(slug)}`}
      note={`US dollars per million tokens${pricesFrom ? `, from ${pricesFrom}` : ""}`}
      action={
        edited && (
          <Button small onClick={() => editPrices(slug, undefined, "Prices reset.")}>
            Reset prices
          </Button>
        )
      }
    >
      <div className="grid grid-cols-3 gap-3 @3xl:grid-cols-7">
        {keys.map((key) => (
          <NumberField
            key={key}
            label={LABELS[key]}
            min={0}
            max={10_000}
            value={values[key]}
            onChange={(value) => changePrice(key, value)}
          />
        ))}
      </div>
      {prices?.long && (
        <p className="text-sm text-muted">
          A request with more than {formatCount(prices.long.above)} prompt tokens costs{" "}
          {describeTier(prices.long, cache)}.
        </p>
      )}
      {prices?.fastFactor && <p className="text-sm text-muted">Fast mode costs {prices.fastFactor} times as much.</p>}
    </Section>
  );
}
