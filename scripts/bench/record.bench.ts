import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { Agent, request, type IncomingMessage } from "node:http";
import { getCleanEnvironment, startApp } from "@/e2e/start-app";
import { createRecordingReader } from "@/lib/core/traffic/recording-reader";
import { HEADERS, type RecordingInfo } from "@/lib/core/transport/endpoints";
import { formatBytes, formatCount, formatDuration } from "@/lib/core/util/numbers";
import { startEndpoint } from "@/lib/server/testing/start-endpoint";
import { computePercentile, measureTime, NO_RATE_LIMITS, type Benchmark } from "./benchmark";

const LONG_REQUEST_COUNT = 5000;
const GITHUB_TOOL_COUNT = 117;

/** A minimal Node relay, which gives the lower bound on overhead. It prints its port. */
const BARE_RELAY = `
const { createServer, request } = require("node:http");
const server = createServer((call, out) => {
  const onReply = (reply) => reply.pipe(out.writeHead(reply.statusCode, reply.headers));
  call.pipe(request(process.argv[1] + call.url, { method: call.method, headers: call.headers }, onReply));
}).listen(0, "127.0.0.1", () => console.log(server.address().port));`;

interface RecordingStats {
  info: RecordingInfo;
  sent: number;
  distinct: number;
}

/** Generates `count` pseudorandom words from `seed`, about as repetitive as natural text. */
function generateWords(seed: number, count: number): string[] {
  let state = seed + 1;
  return Array.from({ length: count }, () => `${((state = (state * 48_271) % 2_147_483_647) % 5000).toString(36)}ing `);
}

export const benchmark: Benchmark = async ({ createTools, reportResult }) => {
  let reply = "";
  const endpoint = await startEndpoint((_, response) => {
    endpoint.requests.length = 0;
    response.writeHead(200, { "content-type": "text/event-stream" }).end(reply);
  });
  const app = await startApp({
    DEFERLAB_ENDPOINTS: JSON.stringify([{ id: "local", url: endpoint.url }]),
    DEFERLAB_LIMITS: NO_RATE_LIMITS,
  });
  const agent = new Agent({ keepAlive: true });
  const callRecordingsApi = (path: string, method = "GET"): Promise<Response> =>
    fetch(`${app.url}/api/recordings${path}`, { method, headers: { [HEADERS.token]: app.token } });
  const getResidentBytes = (): number => Number(execFileSync("ps", ["-o", "rss=", "-p", String(app.pid)])) * 1024;
  const catalog = createTools(2 * GITHUB_TOOL_COUNT).map(({ name, description, parameters }) =>
    JSON.stringify({ name, description, input_schema: parameters }),
  );

  async function measureTimeToFirstByte(base: string, body: Buffer): Promise<number> {
    const start = performance.now();
    const headers = { "x-api-key": "a-key-for-the-benchmark" };
    const sent = request(`${base}/v1/messages`, { method: "POST", agent, headers }).end(body);
    const [response] = (await once(sent, "response")) as [IncomingMessage];
    const elapsed = performance.now() - start;
    await once(response.resume(), "end");
    if (response.statusCode !== 200) throw new Error(`The relay answered ${response.statusCode}.`);
    return elapsed;
  }

  /** Two conversations at a time, of 100 turns each, with streamed replies. One gains a tool every other turn. */
  async function recordConversations(
    count: number,
    sendRequest: (body: Buffer, base: string, index: number) => Promise<void>,
  ): Promise<RecordingStats> {
    const { id, basePaths } = (await (await callRecordingsApi("?endpoint=local", "POST")).json()) as RecordingInfo;
    const histories: string[][] = [];
    let [sent, distinct] = [0, catalog.slice(0, GITHUB_TOOL_COUNT + 50).join().length];
    for (let index = 0; index < count; index++) {
      const turn = (index % 200) >> 1;
      const history = (histories[index % 2] = turn === 0 ? [] : (histories[index % 2] ?? []));
      const replyWords = generateWords(index + LONG_REQUEST_COUNT, 60);
      const entries = [
        JSON.stringify({ role: "user", content: generateWords(index, count > 200 ? 800 : 400).join("") }),
        JSON.stringify({ role: "assistant", content: replyWords.join("") }),
      ];
      const declared = catalog.slice(0, GITHUB_TOOL_COUNT + (index % 2) * (turn >> 1));
      const body = Buffer.from(
        `{"model":"m","messages":[${[...history, entries[0]]}],"tools":[${declared}],"stream":true}`,
      );
      reply = [
        { type: "message_start", message: { id: `msg_${index}`, role: "assistant", content: [] } },
        { type: "content_block_start", index: 0, content_block: { type: "text", text: "" } },
        ...replyWords.map((text) => ({ type: "content_block_delta", index: 0, delta: { type: "text_delta", text } })),
        { type: "message_delta", delta: { stop_reason: "end_turn" } },
        { type: "message_stop" },
      ]
        .map((event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`)
        .join("");
      await sendRequest(body, app.url + basePaths?.anthropic, index);
      history.push(...entries);
      sent += body.length;
      distinct += entries.join().length;
    }
    const info = (await (await callRecordingsApi(`/${id}/stop`, "POST")).json()) as RecordingInfo;
    if (info.failure) throw new Error(info.failure);
    return { info, sent, distinct };
  }

  /**
   * The relay's addition to the median time to first byte, as a multiple of a direct call's. Direct and relayed calls
   * alternate, so that system load affects both equally.
   */
  async function measureRelayOverhead(relayUrl?: string): Promise<RecordingStats & { plain: number; added: number }> {
    await recordConversations(200, async (body, base) => void (await measureTimeToFirstByte(relayUrl ?? base, body)));
    const [direct, relayed]: [number[], number[]] = [[], []];
    const stats = await recordConversations(200, async (body, base) => {
      direct.push(await measureTimeToFirstByte(endpoint.url, body));
      relayed.push(await measureTimeToFirstByte(relayUrl ?? base, body));
    });
    const plain = computePercentile(direct, 0.5);
    return { ...stats, plain, added: computePercentile(relayed, 0.5) / plain - 1 };
  }

  const short = await measureRelayOverhead();
  const bare = spawn(process.execPath, ["--eval", BARE_RELAY, endpoint.url], { env: getCleanEnvironment() });
  const baseline = await measureRelayOverhead(`http://127.0.0.1:${Number(await once(bare.stdout, "data"))}`).finally(
    () => bare.kill(),
  );
  reportResult({
    what: `Added to the median first byte, in direct calls of ${short.plain.toFixed(2)} ms`,
    value: short.added.toFixed(2),
    peer: `A relay that stores nothing: ${baseline.added.toFixed(2)}`,
    target: "1.9",
    met: short.added <= 1.9,
  });
  const ratio = short.info.bytes / short.distinct;
  reportResult({
    what: `Stored, in distinct texts of ${formatBytes(short.distinct)} (${formatBytes(short.sent)} sent)`,
    value: ratio.toFixed(2),
    target: "2",
    met: ratio <= 2,
  });

  const samples: number[] = [];
  const long = await recordConversations(LONG_REQUEST_COUNT, async (body, base, index) => {
    await measureTimeToFirstByte(base, body);
    if (index % 1000 === 999) samples.push(getResidentBytes());
  });
  reportResult({
    what: `The server's memory at each 1,000 requests (${formatBytes(long.sent)} sent, ${formatBytes(long.info.bytes)} stored)`,
    value: samples.map(formatBytes).join(", "),
    target: "Level",
    met: (samples.at(-1) ?? 0) <= 1.25 * (samples[0] ?? 0),
  });
  const ids: string[] = [];
  const readMilliseconds = await measureTime(async () => {
    const { body } = await callRecordingsApi(`/${long.info.id}/lines`);
    for await (const { id } of createRecordingReader().read(body?.values() ?? [])) ids.push(id);
  });
  reportResult({
    what: `Downloading and reading ${formatCount(ids.length)} exchanges`,
    value: formatDuration(readMilliseconds),
  });

  // One conversation that is never compacted, with each request sent as soon as the previous reply has ended.
  const { id, basePaths } = (await (await callRecordingsApi("?endpoint=local", "POST")).json()) as RecordingInfo;
  async function runSequentialAgent(base: string): Promise<void> {
    let history = Buffer.from('{"model":"m","stream":true,"messages":[');
    for (let turn = 0; turn < LONG_REQUEST_COUNT; turn++) {
      const prompt = `{"role":"user","content":"Question ${turn}"}`;
      await measureTimeToFirstByte(base, Buffer.concat([history, Buffer.from(`${prompt}]}`)]));
      history = Buffer.concat([history, Buffer.from(`${prompt},{"role":"assistant","content":"Answer ${turn}"},`)]);
    }
  }
  const directMilliseconds = await measureTime(() => runSequentialAgent(endpoint.url));
  const recordedMilliseconds = await measureTime(async () => {
    await runSequentialAgent(app.url + basePaths?.anthropic);
    await callRecordingsApi(`/${id}/stop`, "POST");
  });
  const storedCount = (await (await callRecordingsApi(`/${id}/lines`)).text()).match(/^\{"exchange"/gm)?.length ?? 0;
  reportResult({
    what: `Turns stored of one conversation of ${formatCount(LONG_REQUEST_COUNT)}, on an instant server`,
    value: `${formatCount(storedCount)} in ${formatDuration(recordedMilliseconds)}`,
    peer: `Direct: ${formatDuration(directMilliseconds)}`,
    target: "All",
    met: storedCount === LONG_REQUEST_COUNT,
  });
  agent.destroy();
  await Promise.all([app.stop(), endpoint.stop()]);
};
