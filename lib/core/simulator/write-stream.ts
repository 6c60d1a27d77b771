import type { JsonObject } from "@/lib/core/json/value";
import { toCompactJson } from "@/lib/core/json/write-json";
import { splitIntoDeltas, toRejection, type Completion, type Generation, type ServerDialect } from "./dialect";

/**
 * Serializes `generation` as server-sent events, starting with its result `first`. The events before the text do not
 * depend on the rest of the reply, so they are written from the first delta. A later failure becomes an error event.
 */
export async function* writeStream(
  dialect: ServerDialect,
  body: JsonObject,
  first: IteratorResult<Completion, Completion>,
  generation: Generation,
): AsyncGenerator<string> {
  let sequenceNumber = 0;
  function serializeEvent(event: JsonObject | string): string {
    if (typeof event === "string") return `data: ${event}\n\n`;
    const data = dialect.numbersEvents ? { ...event, sequence_number: sequenceNumber++ } : event;
    return `${typeof event.type === "string" ? `event: ${event.type}\n` : ""}data: ${toCompactJson(data)}\n\n`;
  }
  /** Serializes the events from `startIndex` on, with the text of `completion` split into deltas. */
  const serializeReply = (completion: Completion, startIndex: number): string =>
    dialect
      .writeEvents(completion, body)
      .slice(startIndex)
      .flatMap((event) => (typeof event === "function" ? splitIntoDeltas(completion.text).map(event) : [event]))
      .map(serializeEvent)
      .join("");

  const events = first.done ? [] : dialect.writeEvents(first.value, body);
  const writeDelta = events.find((event) => typeof event === "function");
  const textIndex = writeDelta ? events.indexOf(writeDelta) : -1;
  try {
    const openingEvents = events.slice(0, textIndex).filter((event) => typeof event !== "function");
    if (writeDelta) yield openingEvents.map(serializeEvent).join("");
    let next = first;
    for (; writeDelta && !next.done; next = await generation.next())
      yield serializeEvent(writeDelta(next.value.text, 0));
    yield serializeReply(next.value, textIndex + 1);
  } catch (error) {
    yield serializeEvent((dialect.writeErrorEvent ?? dialect.writeError)(toRejection(error)));
  }
}
