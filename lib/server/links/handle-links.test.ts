import { mkdirSync, readdirSync, readFileSync, rmSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterEach, expect, test, vi } from "vitest";
import { readStatus } from "@/lib/server/http/handle-status";
import {
  AUTH_HEADERS,
  createTemporaryDirectory,
  createTestServices,
  readRejection,
} from "@/lib/server/testing/test-services";
import { handleCreateLink, handleDeleteLink, handleReadLink } from "./handle-links";

const LINKS_URL = "http://localhost/api/links";
const BYTES = Buffer.from(Array.from({ length: 256 }, (_, byte) => byte));

const postLink = (services, { body = BYTES, query = "", headers = AUTH_HEADERS } = {}) =>
  handleCreateLink(new Request(LINKS_URL + query, { method: "POST", body, headers }), services);
const getLink = (services, id) => handleReadLink(new Request(LINKS_URL), id, services);
const removeLink = (services, id, secret, headers = AUTH_HEADERS) =>
  handleDeleteLink(
    new Request(LINKS_URL, { headers: { ...headers, "x-deferlab-delete-secret": secret } }),
    id,
    services,
  );
const listDataFiles = (services) => readdirSync(services.settings.dataDirectory, { recursive: true });

afterEach(() => vi.useRealTimers());

test("a link is read with its id alone, after a restart too", async () => {
  const services = await createTestServices();
  const { id, deleteSecret, expiresAt } = await (await postLink(services)).json();
  expect(expiresAt).toBeNull();
  const { dataDirectory } = services.settings;
  const restarted = await createTestServices({ DEFERLAB_DATA_DIR: dataDirectory });
  expect(Buffer.from(await (await getLink(restarted, id)).arrayBuffer())).toEqual(BYTES);
  expect(readFileSync(join(dataDirectory, "links", `${id}.link`), "latin1")).not.toContain(deleteSecret);
});

test("nothing is written without the token", async () => {
  const services = await createTestServices();
  expect(await readRejection(await postLink(services, { headers: {} }))).toMatchObject({ status: 401, type: "locked" });
  const off = await createTestServices({ DEFERLAB_ACCESS_TOKEN: "" });
  const empty = { "x-deferlab-token": "" };
  expect(await readRejection(await postLink(off, { headers: empty }))).toMatchObject({
    status: 403,
    type: "access_off",
  });
  await readStatus(new Request(LINKS_URL), services);
  await getLink(services, "a".repeat(26));
  expect([...listDataFiles(services), ...listDataFiles(off)]).toEqual([]);
});

test("deleting needs the link's own secret and the token", async () => {
  const services = await createTestServices();
  const link = await (await postLink(services)).json();
  const other = await (await postLink(services)).json();
  expect((await removeLink(services, link.id, other.deleteSecret)).status).toBe(403);
  expect((await removeLink(services, link.id, link.deleteSecret, {})).status).toBe(401);
  expect((await removeLink(services, link.id, link.deleteSecret)).status).toBe(204);
  expect((await getLink(services, link.id)).status).toBe(404);
  expect((await getLink(services, other.id)).status).toBe(200);
});

test("an expired link returns 404 immediately, and its file is deleted when another link is created", async () => {
  vi.useFakeTimers({ toFake: ["Date"], now: new Date("2027-01-01T00:00:00Z") });
  const services = await createTestServices();
  const { id, expiresAt } = await (await postLink(services, { query: "?expiresIn=3600" })).json();
  expect(expiresAt).toBe("2027-01-01T01:00:00.000Z");
  expect((await getLink(services, id)).status).toBe(200);
  vi.setSystemTime(new Date(expiresAt));
  expect((await getLink(services, id)).status).toBe(404);
  await postLink(services);
  expect(listDataFiles(services).join()).not.toContain(id);
});

test("links from before a restart count against the store's size until they expire", async () => {
  vi.useFakeTimers({ toFake: ["Date"] });
  const body = Buffer.alloc(600_000);
  const settings = { DEFERLAB_DATA_DIR: createTemporaryDirectory(), DEFERLAB_LINK_STORE_MB: "1" };
  const { id } = await (await postLink(await createTestServices(settings), { body, query: "?expiresIn=60" })).json();
  const restarted = await createTestServices(settings);
  expect((await postLink(restarted, { body })).status).toBe(507);
  vi.advanceTimersByTime(60_000);
  expect((await postLink(restarted, { body })).status).toBe(201);
  expect(listDataFiles(restarted).join()).not.toContain(id);
});

test.each(["0", "-5", "1.5", "soon", "", "9".repeat(20)])("the expiry %j is rejected", async (seconds) => {
  expect((await postLink(await createTestServices(), { query: `?expiresIn=${seconds}` })).status).toBe(400);
});

test("an id is never a path", async () => {
  const services = await createTestServices();
  const { id } = await (await postLink(services)).json();
  expect((await getLink(services, `../links/${id}`)).status).toBe(404);
});

test("a full store rejects links, including concurrent ones, and accepts more after a deletion", async () => {
  const services = await createTestServices({ DEFERLAB_LINK_STORE_MB: "1" });
  const body = Buffer.alloc(600_000);
  const [first, second] = await Promise.all([postLink(services, { body }), postLink(services, { body })]);
  const [created, rejected] = first.ok ? [first, second] : [second, first];
  expect(await readRejection(rejected)).toMatchObject({ status: 507, message: expect.stringContaining("is full") });
  const { id, deleteSecret } = await created.json();
  await removeLink(services, id, deleteSecret);
  expect((await postLink(services, { body })).status).toBe(201);
});

test("a data directory that cannot be written turns short links off with the reason, until it can", async () => {
  const file = join(createTemporaryDirectory(), "file");
  writeFileSync(file, "");
  const services = await createTestServices({ DEFERLAB_DATA_DIR: file });
  const { shortLinksOff } = await (await readStatus(new Request(LINKS_URL), services)).json();
  expect(shortLinksOff).toContain("REDIS_URL");
  expect(await readRejection(await postLink(services))).toMatchObject({ status: 503, message: shortLinksOff });
  rmSync(file);
  expect((await postLink(services)).status).toBe(201);
});

test("a partial file left by a killed server is not served, and is deleted", async () => {
  const services = await createTestServices();
  const [directory, id] = [join(services.settings.dataDirectory, "links"), "a".repeat(26)];
  mkdirSync(directory);
  writeFileSync(join(directory, `${id}.link.part`), BYTES);
  utimesSync(join(directory, `${id}.link.part`), 0, 0);
  expect((await getLink(services, id)).status).toBe(404);
  const created = await (await postLink(services)).json();
  expect(readdirSync(directory)).toEqual([`${created.id}.link`]);
});

test.each([
  ["stops", 1e9, 408],
  ["trickles", 5000, 408],
  ["is slow but steady", 0.1, 201],
])("an upload that %s", async (_, millisecondsPerByte, status) => {
  const services = await createTestServices();
  vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout", "Date"] });
  const size = Math.ceil(1000 / millisecondsPerByte);
  let remainingChunks = 40;
  let resolve;
  const readStarted = new Promise((done) => (resolve = done));
  async function pull(controller) {
    resolve();
    controller.enqueue(new Uint8Array(size));
    await new Promise((done) => setTimeout(done, size * millisecondsPerByte));
    if (--remainingChunks === 0) controller.close();
  }
  const body = new ReadableStream({ pull }, { highWaterMark: 0 });
  const reply = handleCreateLink(
    new Request(LINKS_URL, { method: "POST", body, headers: AUTH_HEADERS, duplex: "half" }),
    services,
  );
  await readStarted;
  await vi.advanceTimersByTimeAsync(status === 408 ? 25_000 : 45_000);
  expect((await reply).status).toBe(status);
});
