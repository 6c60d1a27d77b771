import type { RequestChunk } from "@/lib/core/json/chunks";
import { formatPlaceholder } from "@/lib/core/json/placeholders";
import { splitRequest } from "@/lib/core/run/request-chunks";
import { createRandomId } from "@/lib/core/util/ids";

const MAX_RECENT_REQUESTS = 16;
const MAX_RECENT_CHARACTERS = 32_000_000;

interface RecentRequest {
  chunks: RequestChunk[];
  size: number;
}

/** A text begins with the chunks before `first` and ends with those from `last`. It differs from `start` to `end`. */
type Overlap = Record<"first" | "last" | "start" | "end", number> & { previous: RecentRequest };

function findOverlap(text: string, previous: RecentRequest): Overlap {
  let [start, end, first, last] = [0, text.length, 0, previous.chunks.length];
  for (; first < last; first++) {
    const { text: part } = previous.chunks[first] as RequestChunk;
    if (text.slice(start, start + part.length) !== part) break;
    start += part.length;
  }
  for (; last > first; last--) {
    const { text: part } = previous.chunks[last - 1] as RequestChunk;
    if (end - part.length < start || text.slice(end - part.length, end) !== part) break;
    end -= part.length;
  }
  return { previous, first, last, start, end };
}

/** Splits `text` without parsing the values that it shares with `previous`. */
function splitChangedRange(text: string, { previous: { chunks }, first, last, start, end }: Overlap): RequestChunk[] {
  const placeholders = new Map<string, RequestChunk[]>();
  const salt = createRandomId();

  /** Replaces each value, or run of list entries, with a placeholder if the delimiter before it is in the range. */
  function collapseRange(from: number, to: number): string {
    let collapsed = "";
    for (let index = from; index < to; index++) {
      const runStart = index;
      if (index % 2 === 0 || index === from) collapsed += chunks[index]?.text;
      else {
        while (index + 2 < to && chunks[index + 1]?.text.trim() === ",") index += 2;
        const name = formatPlaceholder(`${salt} ${runStart}`);
        placeholders.set(name, chunks.slice(runStart, index + 1));
        collapsed += name;
      }
    }
    return collapsed;
  }

  const parts = splitRequest(collapseRange(0, first) + text.slice(start, end) + collapseRange(last, chunks.length));
  // A prefix or suffix can match by chance at another nesting depth. A placeholder is then not a separate value.
  const isMisplaced = parts.filter((part) => placeholders.has(part.text)).length < placeholders.size;
  // A string slice retains its entire parent string in memory, so each new chunk's text is cloned.
  const ranges = (isMisplaced ? splitRequest(text) : parts).map(
    (part) => placeholders.get(part.text) ?? structuredClone(part),
  );
  const result: RequestChunk[] = [];
  for (const range of ranges) {
    if (Array.isArray(range)) for (const chunk of range) result.push(chunk);
    else result.push(range);
  }
  return result;
}

/** Splits requests into chunks, parsing only the text that differs from the most similar recent request. */
export function createSplitter(): (text: string) => RequestChunk[] {
  let recent: RecentRequest[] = [];
  return (text) => {
    const overlap = [{ chunks: [], size: 0 }, ...recent]
      .map((previous) => findOverlap(text, previous))
      .reduce((best, each) => (each.end - each.start < best.end - best.start ? each : best));
    const chunks = splitChangedRange(text, overlap);
    // Evict a request that this one supersedes, or it would displace those of less active conversations.
    const sharedSize = text.length - (overlap.end - overlap.start);
    const others = recent.filter((each) => each !== overlap.previous || sharedSize < each.size * 0.9);
    let totalSize = 0;
    recent = [{ chunks, size: text.length }, ...others.slice(0, MAX_RECENT_REQUESTS - 1)].filter(
      ({ size }) => (totalSize += size) <= MAX_RECENT_CHARACTERS,
    );
    return chunks;
  };
}
