import { parseArgs } from "node:util";
import { DEFAULT_MODEL } from "@/lib/core/providers/baseten";
import type { DeferralConfig } from "@/lib/core/runtime/config";
import {
  parseSearchUrl,
  SEARCH_TIMEOUT_SECONDS,
  type SearchUrl,
} from "@/lib/core/search/external/fetch-external-ranking";
import { DEFAULT_SEARCH, STRATEGY_IDS, type Strategy } from "@/lib/core/search/settings";
import { parseChoice, parseTimeout } from "./read-arguments";
import { readConfig } from "./read-input";

export const help = `
Usage: deferlab search CATALOG... (--queries FILE | --query TEXT | --audit) [options]

Shows which tools a run would load for each query, and how often they are the expected ones.

  --queries FILE     JSON Lines of {"query", "gold": [names]}, or CSV with those headings; - for standard input
  --query TEXT       One query, with each match's score and reasons; may be repeated
  --audit            List the tools that are hard to find or easily confused
  --config FILE      Take the strategy, the limit, the up-front tools and the hints from a deferlab.config.json
  --strategy NAME    ${STRATEGY_IDS.join(", ")}; ${DEFAULT_SEARCH.strategy} by default
                     hybrid downloads a 24 MB embedding model once, unless DEFERLAB_EMBEDDING_MODEL names a directory
  --results FILE     Score your own search: JSON Lines of {"query", "tools": [names, best first]}
  --url URL          Score your own search: it is sent {"query", "limit"} and answers {"tools": [names]}
  --header "NAME: VALUE"   Send this header to the URL; may be repeated
  --timeout SECONDS  How long the URL may take over one query; ${SEARCH_TIMEOUT_SECONDS} by default
  --limit N          The most tools that a search loads; ${DEFAULT_SEARCH.limit} by default
  --compare          Show every strategy side by side; hybrid only if it is the --strategy
  --before CATALOG   Show what changed since this earlier catalog
  --min-recall R     Exit 1 if recall is below R, from 0 to 1
  --model SLUG       The model to count tokens for; ${DEFAULT_MODEL} by default
  --json             One line for each query, {"query", "tools"}, or for each finding of --audit

Exit 0; 1 below --min-recall; 2 if an input cannot be read, or your search left a query unscored under --min-recall.
`;

export interface SearchCommandOptions {
  catalogs: string[];
  queries?: string;
  query: string[];
  audit?: boolean;
  config?: DeferralConfig;
  strategy: Strategy;
  results?: string;
  address?: SearchUrl;
  seconds: number;
  limit: number;
  compare?: boolean;
  before?: string;
  minRecall?: number;
  model: string;
  json?: boolean;
}

export async function parseSearchOptions(args: string[]): Promise<SearchCommandOptions> {
  const { values, positionals } = parseArgs({
    args,
    allowPositionals: true,
    options: {
      queries: { type: "string" },
      query: { type: "string", multiple: true, default: [] },
      audit: { type: "boolean" },
      config: { type: "string" },
      strategy: { type: "string" },
      limit: { type: "string" },
      results: { type: "string" },
      url: { type: "string" },
      header: { type: "string", short: "H", multiple: true },
      timeout: { type: "string", default: String(SEARCH_TIMEOUT_SECONDS) },
      compare: { type: "boolean" },
      before: { type: "string" },
      "min-recall": { type: "string" },
      model: { type: "string", default: DEFAULT_MODEL },
      json: { type: "boolean" },
    },
  });
  const minimum = values["min-recall"];
  const hasQueries = values.queries !== undefined || values.query.length > 0;
  if (positionals.length === 0) throw new Error("Name a catalog: deferlab search CATALOG --queries FILE.");
  if (!hasQueries && !values.audit) throw new Error("Give --queries FILE, --query TEXT or --audit.");
  const config = values.config === undefined ? undefined : await readConfig(values.config);
  const defaults = { ...DEFAULT_SEARCH, ...config?.search };
  const strategy = parseChoice("strategy", values.strategy ?? defaults.strategy, STRATEGY_IDS);
  const limit = values.limit ?? String(defaults.limit);
  if (!/^[1-9]\d*$/.test(limit)) throw new Error(`--limit is a whole number from 1, not "${limit}".`);
  if (minimum !== undefined && !(/\d/.test(minimum) && Number(minimum) >= 0 && Number(minimum) <= 1)) {
    throw new Error(`--min-recall is a share from 0 to 1, such as 0.9, not "${minimum}".`);
  }
  if (values.before !== undefined && values.queries === undefined) throw new Error("--before needs --queries.");
  if (values.json && (values.compare || values.before !== undefined || (hasQueries && values.audit))) {
    throw new Error("--json prints one kind of line: leave out --compare and --before, and run --audit by itself.");
  }
  if (
    [...positionals, values.queries, values.before, values.results, values.config].filter((path) => path === "-")
      .length > 1
  ) {
    throw new Error("Only one input can be standard input.");
  }
  const externalSourceCount = [values.results, values.url].filter((source) => source !== undefined).length;
  if (externalSourceCount > 1) throw new Error("Give --results or --url, not both.");
  if (externalSourceCount > 0 && !hasQueries)
    throw new Error("Give --queries FILE or --query TEXT for your search to answer.");
  if (externalSourceCount > 0 && values.before !== undefined)
    throw new Error("--before needs one of Deferlab's strategies: your search knows one catalog.");
  if (values.header && values.url === undefined) throw new Error("--header goes with --url.");
  const seconds = parseTimeout(values.timeout);
  const address = values.url === undefined ? undefined : parseSearchUrl(values.url, values.header ?? []);
  if (address?.ok === false) throw new Error(address.error);
  const minRecall = minimum === undefined ? undefined : Number(minimum);
  return {
    ...values,
    catalogs: positionals,
    strategy,
    config,
    limit: Number(limit),
    minRecall,
    seconds,
    address: address?.value,
  };
}
