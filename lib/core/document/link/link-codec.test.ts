import { deflateSync } from "node:zlib";
import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import { EXAMPLE_CATALOGS } from "@/lib/core/catalog/examples/example-catalogs";
import { createPlayground } from "@/lib/core/document/playground";
import { arbitraryPlayground } from "@/lib/core/document/testing/arbitrary-playground";
import { createFullPlayground } from "@/lib/core/document/testing/full-playground";
import { createSimulatorSend, simulatePlayground } from "@/lib/core/document/testing/simulate-playground";
import { SURFACE_IDS } from "@/lib/core/surfaces/surface-ids";
import { hashText } from "@/lib/core/util/ids";
import { createExamplePlayground } from "@/lib/features/playground/examples/create-example-playground";
import { PLAYGROUND_EXAMPLES } from "@/lib/features/playground/examples/playground-examples";
import { applyDelta, joinBytes, toBase64Url, writeDelta, writeVarints } from "./byte-delta";
import { isLinkFragment } from "./link-address";
import { loadFrozenText, readLink, writeFlatJson, writeLink } from "./link-codec";
import { compressBytes, packBytes } from "./pack-bytes";

const address = "https://deferlab.platform.internal.example.com/";
const createLink = async (playground) => (await writeLink(playground)).value;
const getReadError = async (fragment) => (await readLink(fragment)).error;
const createUncheckedLink = async (value) =>
  `#v2.${await packBytes(await loadFrozenText(), new TextEncoder().encode(writeFlatJson(value)))}`;

const small = createPlayground("Small", '[{"name":"ping","description":"Answers with pong."}]', { prompt: "Ping" });

test("any playground round-trips through a link", async () => {
  const checkRoundTrip = async (playground) => {
    const link = await createLink(playground);
    expect(link).toMatch(/^#v2\.[\w-]+$/);
    expect(await readLink(link)).toEqual({ ok: true, value: playground });
  };
  await checkRoundTrip(await createFullPlayground());
  await fc.assert(fc.asyncProperty(arbitraryPlayground, checkRoundTrip), { numRuns: 15 });
});

test("any bytes round-trip through a delta", async () => {
  const bytes = fc.array(fc.tuple(fc.nat(3), fc.nat(40)), { maxLength: 30 }).map((runs) => {
    const words = ["a", "ab", "the same words again, ", "something else entirely"];
    return new TextEncoder().encode(runs.map(([word, times]) => words[word].repeat(times)).join(""));
  });
  const checkRoundTrip = (source, target) => Buffer.from(applyDelta(source, writeDelta(source, target))).equals(target);
  await fc.assert(fc.property(bytes, bytes, checkRoundTrip), { numRuns: 50 });
});

describe.each(SURFACE_IDS)("on %s", (surface) => {
  test.each(Object.values(EXAMPLE_CATALOGS))(
    "the $id example has a link that fits in a chat message",
    async ({ title, prompts, upFront, load }) => {
      const setup = { prompt: prompts[2], upFront, surface, model: "zai-org/GLM-5.3-Flash" };
      const playground = createPlayground(title, await load(), setup);
      expect((address + (await createLink(playground))).length).toBeLessThan(200);
      for (const stream of ["off", "on"]) {
        const run = await simulatePlayground(createPlayground(title, await load(), { ...setup, stream }));
        expect(run.runs[0].turns).toHaveLength(3);
        expect((address + (await createLink(run))).length).toBeLessThan(4000);
      }
    },
  );

  test("a pasted catalog is encoded only once", async () => {
    const pool = Array.from({ length: 6000 }, (_, index) => hashText(`word ${index}`).slice(1, 7));
    const tools = Array.from({ length: 60 }, (_, index) => {
      const [name, ...rest] = pool.slice(index * 100, index * 100 + 100);
      const inputSchema = { type: "object", description: rest.slice(10).join(" ") };
      return { name: `${name}_${index}`, description: rest.slice(0, 10).join(" "), inputSchema };
    });
    const playground = createPlayground("Pasted", JSON.stringify(tools), { surface, prompt: `Use ${tools[7].name}` });
    const run = await simulatePlayground(playground);
    expect(run.runs[0].turns).toHaveLength(3);
    expect((await createLink(run)).length).toBeLessThan((await createLink(playground)).length * 1.2);
  });
});

test.each(PLAYGROUND_EXAMPLES)("the link to example $id fits in a chat message", async (entry) => {
  const link = address + (await createLink(await createExamplePlayground(entry, createSimulatorSend())));
  expect(link.length).toBeLessThan(entry.mistake || entry.beside ? 4000 : 200);
});

test("a link truncated anywhere, or with any character changed, fails as damaged or decodes intact", async () => {
  const link = await createLink(small);
  for (let length = 2; length < link.length; length++) {
    expect(isLinkFragment(link.slice(0, length))).toBe(true);
    expect(await getReadError(link.slice(0, length))).toMatch(/cut off or damaged/);
  }
  for (let offset = 4; offset < link.length; offset++) {
    const read = await readLink(link.slice(0, offset) + (link[offset] === "A" ? "g" : "A") + link.slice(offset + 1));
    expect(read).toEqual(read.ok ? { ok: true, value: small } : { ok: false, error: expect.stringMatching(/damaged/) });
  }
});

test("a link that mail has wrapped, or that ends a sentence, opens", async () => {
  const link = await createLink(small);
  for (const sent of [`${link}).`, `${link}%3E`, `${link.slice(0, 30)}%0D%0A%20${link.slice(30)}\n`]) {
    expect((await readLink(sent)).value).toEqual(small);
  }
});

test("other fragments are not links", () => {
  expect(["", "#", "#token=abc", "#views", "#v1x"].filter(isLinkFragment)).toEqual([]);
});

test("a newer link or document is rejected as newer", async () => {
  expect(await getReadError("#v3.abcd")).toContain("newer Deferlab (link version 3; this one reads link version 2)");
  expect(await getReadError(await createUncheckedLink({ version: 4 }))).toMatch(/newer Deferlab/);
});

test("a link cannot choose a text's id", async () => {
  const texts = { [small.runs[0].setup.catalog]: "[]" };
  expect((await readLink(await createUncheckedLink({ ...small, texts }))).value.texts).toEqual({
    [hashText("[]")]: "[]",
  });
});

test("a link that would exceed the size limit is rejected, whichever layer expands", async () => {
  const size = 300 * 2 ** 20;
  const createDeflateBomb = (declaredLength) =>
    `#v2.${toBase64Url(joinBytes([writeVarints([declaredLength]), deflateSync(new Uint8Array(2e6))]))}`;
  const createCopyBomb = async (declaredLength) =>
    `#v2.${toBase64Url(await compressBytes(writeVarints([declaredLength, 1, 0, 0, size])))}`;
  expect(await getReadError(createDeflateBomb(size))).toMatch(/256 MB/);
  expect(await getReadError(await createCopyBomb(size))).toMatch(/256 MB/);
  expect(await getReadError(createDeflateBomb(1000))).toMatch(/damaged/);
  expect(await getReadError(await createCopyBomb(1000))).toMatch(/damaged/);
});

test("fields that the format does not have stay out of a link", async () => {
  expect((await readLink(await createLink({ ...small, key: "sk-marker" }))).value).toEqual(small);
});
