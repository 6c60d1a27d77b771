import { setTimeout as sleep } from "node:timers/promises";
import type { CapturedCall, CapturedExchange } from "./encode-exchange";
import type { RecordingMetadata } from "./recording-store";

type Captured = CapturedCall | CapturedExchange;
type Loss = Pick<RecordingMetadata, "failure" | "lostCount">;

/** Appends one process's exchanges to one recording, in the order in which they end. */
export interface ExchangeWriter {
  /** Resolves once `captured` is queued. After a failure it is only counted. */
  record(captured: Captured | Promise<Captured>): Promise<void>;
  /** Resolves at once unless the encoder is behind, which bounds memory without dropping an exchange. */
  waitForCapacity(): Promise<unknown>;
  /** Waits until the finished exchanges are stored or, with `includePending`, the unfinished ones too. */
  flush(includePending?: boolean): Promise<void>;
  /** The failure that stopped the recording, and the number of lost exchanges that the store has yet to be told. */
  readonly loss: Loss;
}

interface WriterOptions {
  encode(captured: Captured): Promise<string>;
  /** Resolves to the failure message, or undefined on success. */
  append(lines: string): Promise<string | undefined>;
  saveLoss(loss: Loss): Promise<void>;
  onFailure(failure: string): void;
}

/** A single exchange may exceed this without delaying the next request. */
const MAX_BACKLOG_BYTES = 16 * 1024 * 1024;
const RETRY_MILLISECONDS = 250;

export function createExchangeWriter({ encode, append, saveLoss, onFailure }: WriterOptions): ExchangeWriter {
  const loss = { failure: undefined as string | undefined, lostCount: 0 };
  const pending = new Set<Promise<Captured>>();
  let [written, encoded]: [Promise<void>, Promise<unknown>] = [Promise.resolve(), Promise.resolve()];
  let [backlogBytes, backlogCount, isRetrying] = [0, 0, false];
  // Start with a newline: a killed process may have left a truncated last line, which would corrupt the next one.
  let separator = "\n";

  /** Only the store outlives this process and reaches other replicas, so this retries until the store is back. */
  async function reportLoss(): Promise<void> {
    const { failure, lostCount } = loss;
    if (lostCount === 0) return;
    try {
      await saveLoss({ failure, lostCount });
      loss.lostCount -= lostCount;
    } catch {
      if (isRetrying) return;
      isRetrying = true;
      void sleep(RETRY_MILLISECONDS, undefined, { ref: false }).then(() => ((isRetrying = false), flush()));
    }
  }

  async function flush(includePending = false): Promise<void> {
    if (includePending) await Promise.allSettled(pending);
    await (written = written.then(reportLoss));
  }

  function enqueue(captured: Captured): void {
    const size = "surface" in captured ? captured.request.body.length + captured.response.body.length : 0;
    backlogBytes += size;
    backlogCount++;
    const encoding = (loss.failure ? Promise.resolve("") : encode(captured))
      .catch(() => undefined)
      .finally(() => {
        backlogBytes -= size;
        backlogCount--;
      });
    encoded = encoding;
    written = written.then(async () => {
      const lines = await encoding;
      // Subsequent lines may reference these, so nothing is appended after a failed write.
      if (!loss.failure) {
        loss.failure = lines === undefined ? "An exchange could not be encoded." : await append(separator + lines);
        separator = "";
        if (!loss.failure) return;
        onFailure(loss.failure);
      } else if (!("surface" in captured)) return;
      loss.lostCount++;
      if (!isRetrying) await reportLoss();
    });
  }

  return {
    loss,
    flush,
    waitForCapacity: async () => backlogCount > 1 && backlogBytes > MAX_BACKLOG_BYTES && encoded,
    async record(captured) {
      const exchange = Promise.resolve(captured);
      pending.add(exchange);
      await exchange.then(enqueue).finally(() => pending.delete(exchange));
    },
  };
}
