import type { Tool } from "@/lib/core/catalog/tool";
import { createWeakMemo, getOrCreatePromise } from "@/lib/core/util/memo";
import { EMBEDDING_BATCH_SIZE, embedTexts, type Embed } from "./embed-texts";
import { splitRequired } from "./query-operators";
import { splitClauses } from "./query-text";
import {
  EXACT_NAME,
  findTopIndexes,
  SIMILARITY_PREFIX,
  type AsyncToolSearch,
  type SearchMatch,
  type ToolSearch,
} from "./tool-search";
import { extractRuns, splitRun } from "./words";

/** Chosen on the benchmark's tuning queries; see docs/search.md. */
const FUSION = {
  /** The weight of similarity, relative to a lexical score whose maximum is 1. Divided by the query's clause count. */
  similarityWeight: 4,
  /** If the lexical ranking loads nothing, nothing loads unless a leading match reaches this similarity. */
  minSimilarity: 0.4,
  /** A match below this fraction of the best score loads only if the lexical ranking loads it. */
  tail: 0.4,
  /** How many lexical matches are scored beyond those that load. */
  lexicalRunnersUp: 25,
};
const MAX_TEXT_LENGTH = 1000;

/** Their mean cosine is a model's zero point: about 0 for MiniLM, but above 0.6 for some other models. */
const UNRELATED_TEXTS = [
  "Bake the bread for an hour.",
  "Quarterly tax return",
  "The goalkeeper saved a penalty.",
  "Glaciers erode valleys.",
];

interface VectorIndex {
  /** For each tool, a vector for each of its texts. */
  toolVectors: Float32Array[][];
  baseline: number;
}

/** The texts that are embedded for a tool: its server, name and description, then each hint. */
function getEmbeddedTexts({ server = "", name, description, hints = [] }: Tool): string[] {
  const nameWords = extractRuns(`${server} ${name}`).flatMap(splitRun).join(" ");
  return [`${nameWords}: ${description}`, ...hints.filter(Boolean)].map((text) => text.slice(0, MAX_TEXT_LENGTH));
}

/** Embeds one batch of `tools` from `start`, to fill the cache of `embed`. Returns the index of the next batch. */
export async function indexTools(tools: readonly Tool[], start: number, embed: Embed): Promise<number> {
  const batch = tools.slice(start, start + EMBEDDING_BATCH_SIZE);
  await embedTexts(embed, batch.flatMap(getEmbeddedTexts));
  return start + batch.length;
}

function computeDotProduct(a: Float32Array, b: Float32Array): number {
  let sum = 0;
  for (let index = 0; index < a.length; index++) sum += (a[index] as number) * (b[index] as number);
  return sum;
}

async function buildVectorIndex(tools: readonly Tool[], embed: Embed): Promise<VectorIndex> {
  const textsByTool = tools.map(getEmbeddedTexts);
  const vectors = await embedTexts(embed, [...textsByTool.flat(), ...UNRELATED_TEXTS]);
  let offset = 0;
  const toolVectors = textsByTool.map(({ length }) => vectors.slice(offset, (offset += length)));
  const unrelated = vectors.slice(offset);
  const cosines = unrelated.flatMap((a, index) => unrelated.slice(0, index).map((b) => computeDotProduct(a, b)));
  return { toolVectors, baseline: cosines.reduce((sum, cosine) => sum + cosine) / cosines.length };
}

/** For each tool, the mean of its similarity to the whole query and to the closest of the query's clauses. */
function computeSimilarities({ toolVectors, baseline }: VectorIndex, queryVectors: Float32Array[]): Float32Array {
  return Float32Array.from(toolVectors, (vectors) => {
    const [whole = 0, ...clauses] = queryVectors.map((queryVector) =>
      vectors.reduce((max, vector) => Math.max(max, computeDotProduct(queryVector, vector)), -1),
    );
    const cosine = clauses.length > 0 ? (whole + Math.max(...clauses)) / 2 : whole;
    return Math.max(0, (cosine - baseline) / (1 - baseline) || 0);
  });
}

const vectorIndexMemo = createWeakMemo<Map<Embed, Promise<VectorIndex>>>();

/** Fuses `rankLexically`, which is Deferlab's ranking of `tools`, with embeddings. The first search embeds the tools. */
export function createHybridSearch(tools: readonly Tool[], rankLexically: ToolSearch, embed: Embed): AsyncToolSearch {
  const indexesByEmbed = vectorIndexMemo(tools, [], () => new Map());

  return async (query, { limit, runnersUp = 0, among }) => {
    const text = splitRequired(query.slice(0, MAX_TEXT_LENGTH)).text.trim();
    const lexical = rankLexically(query, { limit, runnersUp: FUSION.lexicalRunnersUp, among, withFilters: true });
    const { filters } = lexical;
    if (!filters || !/[\p{L}\p{N}]/u.test(text)) return rankLexically(query, { limit, runnersUp, among });

    const clauses = splitClauses(text);
    const index = await getOrCreatePromise(indexesByEmbed, embed, () => buildVectorIndex(tools, embed));
    const similarities = computeSimilarities(
      index,
      await embedTexts(embed, clauses.length > 1 ? [text, ...clauses] : [text]),
    );
    const lexicalByName = new Map(lexical.matches.map((match) => [match.name, match]));
    const bestLexicalScore = Math.max(...lexical.matches.map(({ score }) => score));
    const scores = similarities.map((similarity, toolIndex) => {
      const match = lexicalByName.get((tools[toolIndex] as Tool).name);
      return (match ? match.score / bestLexicalScore : 0) + (FUSION.similarityWeight / clauses.length) * similarity;
    });

    const named = lexical.matches.filter(({ why }) => why.includes(EXACT_NAME));
    const isUnnamed = (toolIndex: number): boolean => !named.some(({ name }) => name === tools[toolIndex]?.name);
    const isCandidate = (toolIndex: number): boolean => filters.isAllowed(toolIndex) && isUnnamed(toolIndex);
    const leaderCount = Math.max(0, limit - named.length);
    const ranked = findTopIndexes(scores, limit + runnersUp, isCandidate);
    const eligible = ranked.slice(0, leaderCount).filter(filters.canLoad);
    const fits =
      lexical.matches.some(({ loads }) => loads) ||
      eligible.some((toolIndex) => (similarities[toolIndex] as number) >= FUSION.minSimilarity);
    const bestScore = scores.reduce(
      (max, score, toolIndex) => (filters.isAllowed(toolIndex) ? Math.max(max, score) : max),
      0,
    );

    const matches = ranked.map((toolIndex): SearchMatch => {
      const { name } = tools[toolIndex] as Tool;
      const match = lexicalByName.get(name);
      const score = scores[toolIndex] as number;
      return {
        name,
        score,
        why: [...(match?.why ?? []), `${SIMILARITY_PREFIX}${similarities[toolIndex]?.toFixed(2)}`],
        loads: fits && eligible.includes(toolIndex) && (match?.loads || score >= FUSION.tail * bestScore),
      };
    });
    return {
      matches: [
        ...named.map((match) => ({ ...match, score: bestScore })),
        ...matches.filter(({ loads }) => loads),
        ...matches.filter(({ loads }) => !loads).slice(0, runnersUp),
      ],
    };
  };
}
