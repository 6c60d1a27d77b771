import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { connect } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { startApp } from "@/e2e/start-app";
import { HEADERS, type RecordingInfo } from "@/lib/core/transport/endpoints";
import { LIMITS } from "@/lib/core/util/limits";
import { formatBytes, formatDuration } from "@/lib/core/util/numbers";
import { buildDeferredRequest, measureTime, NO_RATE_LIMITS, type Benchmark } from "./benchmark";

const MAX_WAIT_MILLISECONDS = 250;
const MAX_STALL_MILLISECONDS = 30_000;

/**
 * Measures other clients' latency while one client sends the simulator a maximum-size request, and the timeout of a
 * stalled upload.
 */
export const benchmark: Benchmark = async ({ createTools, reportResult }) => {
  const app = await startApp({ DEFERLAB_LIMITS: NO_RATE_LIMITS });
  const path = "/sim/v1/chat/completions";
  async function postRequest(body: string | Blob, target = path): Promise<number> {
    const reply = await fetch(app.url + target, { method: "POST", body });
    await reply.arrayBuffer();
    return reply.status;
  }
  const small = buildDeferredRequest(createTools(5), "List the issues", true);
  const medium = new Blob([buildDeferredRequest(createTools(700), "List the issues", true)]);
  for (const body of [small, medium]) await postRequest(body);
  const started = await fetch(`${app.url}/api/recordings`, { method: "POST", headers: { [HEADERS.token]: app.token } });
  const relayPath = `${((await started.json()) as RecordingInfo).basePaths?.openai}/chat/completions`;

  const upload = connect(Number(new URL(app.url).port), "127.0.0.1").resume();
  upload.write(`POST ${path} HTTP/1.1\r\nhost: localhost\r\ncontent-length: 100\r\n\r\n{`);
  const stalled = measureTime(() => once(upload, "close"));

  const manyTools = buildDeferredRequest(createTools(10_000), "List the issues");
  const cases = [
    { name: "base64 text", text: buildDeferredRequest([], randomBytes(LIMITS.textBytes * 0.74).toString("base64")) },
    { name: "deferred tools", text: manyTools },
    { name: "deferred tools, sent to a recording", text: manyTools, target: relayPath },
    { name: "other deferred tools", text: manyTools.replaceAll("site", "host"), other: medium },
  ];
  for (const { name, text, target, other = new Blob([small]) } of cases) {
    const body = new Blob([text]);
    let status = 0;
    const largeRequestTime = measureTime(async () => (status = await postRequest(body, target)));
    let maxWait = 0;
    for (; status === 0; await sleep(10)) maxWait = Math.max(maxWait, await measureTime(() => postRequest(other)));
    reportResult({
      what: `Another visitor's stream on ${formatBytes(other.size)}, beside ${formatBytes(body.size)} of ${name} (${status} in ${formatDuration(await largeRequestTime)})`,
      value: `${formatDuration(maxWait)} at most`,
      target: `under ${MAX_WAIT_MILLISECONDS} ms`,
      met: maxWait < MAX_WAIT_MILLISECONDS,
    });
  }
  const closed = await stalled;
  reportResult({
    what: "An upload that stalls after one byte is closed",
    value: formatDuration(closed),
    target: `within ${formatDuration(MAX_STALL_MILLISECONDS)}`,
    met: closed < MAX_STALL_MILLISECONDS,
  });
  await app.stop();
};
