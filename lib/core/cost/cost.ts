import type { ExcessUsage, TokenUsage } from "@/lib/core/cache/token-usage";
import type { Prices } from "@/lib/core/providers/provider";
import type { Target } from "@/lib/core/providers/target";
import { sumValues } from "@/lib/core/util/numbers";

export const LINE_ITEM_LABELS: Record<keyof Prices, string> = {
  input: "Uncached input",
  cached: "Cached input",
  write: "Cache write",
  writeForHour: "One-hour cache write",
  output: "Output",
};

/** Tokens that were billed at one price: `dollars` is `tokens` × `price` / 1,000,000. */
interface LineItem {
  model: string;
  kind: keyof Prices;
  /** The threshold of the long-context tier, if `price` is from that tier. */
  above?: number;
  fast?: boolean;
  serviceTier?: TokenUsage["serviceTier"];
  tokens: number;
  price: number;
  dollars: number;
}

/** Calls of one of the provider's own tools: `dollars` is `calls` × `price` / 1,000. */
interface FeeItem {
  tool: string;
  calls: number;
  price: number;
  dollars: number;
}

export interface Cost {
  /** The sum of `items` and `fees`, in dollars. It omits `unpricedModels`. */
  total: number;
  items: LineItem[];
  fees: FeeItem[];
  /** What has no known price: a model, a model in a service tier, or the calls of a provider's tool. */
  unpricedModels: string[];
}

const sumDollars = (items: { dollars: number }[]): number => sumValues(items.map(({ dollars }) => dollars));

export type PricedTarget = Pick<Target, "prices"> & Partial<Pick<Target, "model" | "cache">>;

export const PRICE_KINDS = Object.keys(LINE_ITEM_LABELS) as (keyof Prices)[];

/** Fills in the write prices that `prices` omits, as the provider's multiples of the input price. */
export function withWritePrices(prices: Prices, cache?: Target["cache"]): Required<Prices> {
  const { write = 1, writeForHour = write } = cache ?? {};
  return {
    ...prices,
    write: prices.write ?? prices.input * write,
    writeForHour: prices.writeForHour ?? prices.input * writeForHour,
  };
}

/** Prices one request. Every dollar figure comes from this function. */
export function computeCost(usage: TokenUsage, { model = "", prices, cache }: PricedTarget): Cost {
  const { serviceTier, billedCalls = {} } = usage;
  const tokenPrices = serviceTier ? prices?.serviceTiers?.[serviceTier] : prices;
  if (!prices || !tokenPrices)
    return { total: 0, items: [], fees: [], unpricedModels: [prices ? `${model} in the ${serviceTier} tier` : model] };
  const tier = tokenPrices.long && usage.prompt > tokenPrices.long.above ? tokenPrices.long : undefined;
  const rates = withWritePrices(tier ?? tokenPrices, cache);
  const factor = usage.fast ? (prices.fastFactor ?? 1) : 1;
  const { prompt, cached, output } = usage;
  // A write at the input price is ordinary input.
  const billsWrites = rates.write !== rates.input || rates.writeForHour !== rates.input;
  const { written = 0, writtenForHour = 0 } = billsWrites ? usage : {};
  const tokensByKind = {
    input: prompt - cached - written,
    cached,
    write: written - writtenForHour,
    writeForHour: writtenForHour,
    output,
  };
  const items = PRICE_KINDS.filter((kind) => tokensByKind[kind] > 0).map((kind): LineItem => {
    const [tokens, price] = [tokensByKind[kind], rates[kind] * factor];
    return {
      model,
      kind,
      above: tier?.above,
      fast: factor !== 1,
      serviceTier,
      tokens,
      price,
      dollars: (tokens * price) / 1e6,
    };
  });
  const [fees, unpricedModels]: [FeeItem[], string[]] = [[], []];
  for (const [tool, calls] of Object.entries(billedCalls)) {
    const price = prices.toolFees?.[tool];
    if (price === undefined) unpricedModels.push(`${tool} calls`);
    else fees.push({ tool, calls, price, dollars: (calls * price) / 1000 });
  }
  return { total: sumDollars(items) + sumDollars(fees), items, fees, unpricedModels };
}

/** Adds up `costs`, merging the line items that have one price. `weight` multiplies every amount. */
export function sumCosts(costs: readonly Cost[], weight = 1): Cost {
  const items: LineItem[] = [];
  for (const item of costs.flatMap((cost) => cost.items)) {
    let sum = items.find(
      ({ model, kind, price }) => kind === item.kind && price === item.price && model === item.model,
    );
    if (!sum) items.push((sum = { ...item, tokens: 0, dollars: 0 }));
    sum.tokens += item.tokens * weight;
    sum.dollars += item.dollars * weight;
  }
  const fees: FeeItem[] = [];
  for (const fee of costs.flatMap((cost) => cost.fees)) {
    let sum = fees.find(({ tool, price }) => tool === fee.tool && price === fee.price);
    if (!sum) fees.push((sum = { ...fee, calls: 0, dollars: 0 }));
    sum.calls += fee.calls * weight;
    sum.dollars += fee.dollars * weight;
  }
  return {
    total: sumDollars(items) + sumDollars(fees),
    fees,
    items: items.sort(
      (a, b) => a.model.localeCompare(b.model) || PRICE_KINDS.indexOf(a.kind) - PRICE_KINDS.indexOf(b.kind),
    ),
    unpricedModels: [...new Set(costs.flatMap(({ unpricedModels }) => unpricedModels))],
  };
}

/** The dollars of the line items of `kinds`. */
export function sumLineItems({ items }: Cost, ...kinds: (keyof Prices)[]): number {
  return sumValues(items.map(({ kind, dollars }) => (kinds.includes(kind) ? dollars : 0)));
}

/** In dollars. Returns undefined if `target` has no prices. */
export function computeExcessCost(excess: ExcessUsage | undefined, target: PricedTarget): number | undefined {
  const computeTotal = (usages: TokenUsage[]): number =>
    sumValues(usages.map((each) => computeCost(each, target).total));
  return excess && target.prices && computeTotal(excess.paid) - computeTotal(excess.needed);
}
