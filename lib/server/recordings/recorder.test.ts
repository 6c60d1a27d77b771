import { renameSync } from "node:fs";
import { expect, test } from "vitest";
import { handleRelay } from "@/lib/server/relay/serve-relay";
import { BODY, createTestRecorder, downloadRecording, setUpRelay } from "@/lib/server/testing/set-up-relay";
import { createExchangeWriter } from "./exchange-writer";

test("a store outage stays marked, with its count, on a replica, after a restart and in the download", async () => {
  const { recorder, id, base, directory, sendRequest, waitForExchanges } = await setUpRelay();
  const replica = createTestRecorder(recorder.settings);
  await sendRequest();
  const sent = new Request(`http://app.invalid${base}/v1/messages`, { method: "POST", body: BODY });
  await (await handleRelay(sent, replica)).text();
  await waitForExchanges(2);

  renameSync(directory, `${directory}-unavailable`);
  expect([(await sendRequest()).status, (await sendRequest()).status]).toEqual([200, 200]);
  await recorder.flush(true);
  renameSync(`${directory}-unavailable`, directory);

  await expect.poll(() => replica.describe(id), { timeout: 10_000 }).toMatchObject({ state: "failed", lostCount: 2 });
  await replica.stop(id);
  const { exchanges, omissions } = await downloadRecording(id, createTestRecorder(recorder.settings));
  expect(exchanges).toHaveLength(2);
  expect(omissions).toMatchObject([{ kind: "lost-exchange", count: 2, incomplete: true }]);
});

test("the download of a stopped recording that filled the quota is marked incomplete", async () => {
  const { recorder, id, sendRequest } = await setUpRelay(undefined, { DEFERLAB_RECORDING_STORE_MB: "1" });
  for (const body of [BODY, JSON.stringify({ input: "x".repeat(2e6) }), BODY]) await sendRequest(undefined, body);
  await recorder.flush(true);
  await recorder.stop(id);
  expect(await downloadRecording(id, recorder)).toMatchObject({
    exchanges: [{ status: 200 }],
    omissions: [
      { kind: "lost-exchange", count: 2, reason: expect.stringContaining("store is full"), incomplete: true },
    ],
  });
});

test("a slow encoder applies backpressure, and loses no exchange", async () => {
  const { promise: encoderReady, resolve: releaseEncoder } = Promise.withResolvers();
  const lines = [];
  const writer = createExchangeWriter({ encode: () => encoderReady, append: async (line) => void lines.push(line) });
  const message = { body: new Uint8Array(30e6) };
  for (let count = 0; count < 10; count++)
    await writer.record({ surface: "chat", request: message, response: message });
  expect(
    await Promise.race([writer.waitForCapacity(), new Promise((resolve) => setImmediate(resolve, "waiting"))]),
  ).toBe("waiting");
  releaseEncoder("line");
  await Promise.all([writer.waitForCapacity(), writer.flush()]);
  expect([lines.length, writer.loss.failure]).toEqual([10, undefined]);
});

test("one large exchange does not delay the next request while it is encoded", async () => {
  const writer = createExchangeWriter({ encode: () => new Promise(() => undefined) });
  const message = { body: new Uint8Array(30e6) };
  await writer.record({ surface: "chat", request: message, response: message });
  expect(await writer.waitForCapacity()).toBe(false);
});
