const integerFormat = new Intl.NumberFormat("en-US", { maximumFractionDigits: 0 });
const smallAmountFormat = new Intl.NumberFormat("en-US", { maximumSignificantDigits: 2 });
const centsFormat = new Intl.NumberFormat("en-US", { minimumFractionDigits: 2, maximumFractionDigits: 2 });

export function formatCount(count: number): string {
  return integerFormat.format(count);
}

/** "1 tool", "1,200 tools". */
export function formatPlural(count: number, singularForm: string, pluralForm = `${singularForm}s`): string {
  return `${formatCount(count)} ${count === 1 ? singularForm : pluralForm}`;
}

export function formatBytes(bytes: number): string {
  if (bytes < 1000) return `${bytes} B`;
  if (bytes < 999_500) return `${bytes < 9950 ? (bytes / 1000).toFixed(1) : formatCount(bytes / 1000)} kB`;
  return `${(bytes / 1e6).toFixed(1)} MB`;
}

export function formatDollars(dollars: number): string {
  return `$${dollars !== 0 && Math.abs(dollars) < 0.1 ? smallAmountFormat.format(dollars) : centsFormat.format(dollars)}`;
}

export function formatDuration(milliseconds: number): string {
  if (milliseconds < 10) return `${milliseconds.toFixed(1)} ms`;
  if (milliseconds < 1000) return `${Math.round(milliseconds)} ms`;
  if (milliseconds < 120_000) return `${(milliseconds / 1000).toFixed(1)} s`;
  return `${Math.round(milliseconds / 60_000)} min`;
}

/** Formats a countdown: "45 s", "12 min" or "1 h 30 min". */
export function formatWait(seconds: number): string {
  if (seconds < 120) return `${seconds} s`;
  const totalMinutes = Math.ceil(seconds / 60);
  const [hours, minutes] = [Math.floor(totalMinutes / 60), totalMinutes % 60];
  return [hours && `${hours} h`, minutes && `${minutes} min`].filter(Boolean).join(" ");
}

/** Formats `ratio` as an integer percentage. Ratios just below 1 give "99%", since "100% fewer" would be false. */
export function formatPercent(ratio: number): string {
  const percent = Math.abs(ratio) * 100;
  return `${formatCount(percent < 100 ? Math.min(percent, 99) : percent)}%`;
}

export function sumValues(values: readonly number[]): number {
  return values.reduce((total, value) => total + value, 0);
}

export function sumBy<Item>(items: readonly Item[], getValue: (item: Item, index: number) => number): number {
  return items.reduce((total, item, index) => total + getValue(item, index), 0);
}

/** Returns undefined if `values` is empty. */
export function computeMean(values: readonly number[]): number | undefined {
  return values.length > 0 ? sumValues(values) / values.length : undefined;
}

/** "2 Jan 2027, 17:21". */
export function formatTime(time: string | number, timeStyle: "short" | "medium" = "short"): string {
  return new Date(time).toLocaleString("en-GB", { dateStyle: "medium", timeStyle });
}
