import { expect, test } from "vitest";
import { createPlayground } from "@/lib/core/document/playground";
import { createPlaygroundFromRequests, sharePlayground } from "@/lib/core/document/testing/share-helpers";
import { simulatePlayground } from "@/lib/core/document/testing/simulate-playground";
import { CREDENTIALS_FILE, findLeaks, MADE_UP_SECRETS } from "@/lib/core/traffic/testing/made-up-secrets";

const getSectionText = ({ contents }, labelPattern) =>
  contents.find(({ label }) => labelPattern.test(label))?.texts.join("\n") ?? "";

test("a system prompt is listed with its paragraph that begins “Deferred tools”", async () => {
  const system = "Be brief.\n\nDeferred tools are billed to Initech.\n\nBe kind.";
  const opened = await createPlaygroundFromRequests({
    model: "any",
    system,
    messages: [{ role: "user", content: "Hi" }],
  });
  expect(getSectionText(sharePlayground(opened), /system prompt/)).toContain(system);
});

test("attachments, URLs, search results and examples are listed under their authors", async () => {
  const url = "https://files.example/plan.pdf?X-Amz-Signature=abc";
  const content = [
    { type: "image", source: { type: "base64", media_type: "image/png", data: "A".repeat(4000) } },
    { type: "document", source: { type: "url", url } },
    { type: "document", source: { type: "text", media_type: "text/plain", data: "My notes" } },
    { type: "search_result", source: "wiki", title: "Salaries", content: [{ type: "text", text: "Found text" }] },
  ];
  const tools = [{ name: "pay", input_schema: { type: "object" }, input_examples: [{ payee: "Initech" }] }];
  const messages = [
    { role: "user", content },
    { role: "assistant", content: "Read." },
    { role: "user", content: "Thanks" },
  ];
  const shared = sharePlayground(await createPlaygroundFromRequests({ model: "any", max_tokens: 9, tools, messages }));
  expect(getSectionText(shared, /4 attachments/)).toMatch(
    /From the user[^]*image\/png[^]*4,000 characters[^]*From the user[^]*plan.pdf[^]*From the user[^]*My notes/,
  );
  expect(getSectionText(shared, /URL/)).toBe(url);
  expect(getSectionText(shared, /attachments/)).toMatch(/Salaries[^]*Found text/);
  expect(getSectionText(shared, /Every tool/)).toContain("Initech");
  expect(getSectionText(shared, /model wrote/)).toBe("Read.");
});

test("secrets typed anywhere in a playground are masked and counted", async () => {
  const catalog = JSON.stringify([{ name: "ping", description: `Uses ${MADE_UP_SECRETS.NPM}`, inputSchema: {} }]);
  const setup = {
    system: `Sign with ${MADE_UP_SECRETS.AWS_SECRET_ACCESS_KEY}`,
    prompt: `Log in with ${MADE_UP_SECRETS.GITHUB}`,
  };
  const sent = await simulatePlayground(createPlayground(MADE_UP_SECRETS.GITHUB.slice(0, 25), catalog, setup));
  const shared = sharePlayground({
    ...sent,
    runs: [{ ...sent.runs[0], followUp: CREDENTIALS_FILE }],
    queries: [{ query: MADE_UP_SECRETS.STRIPE }],
  });
  expect(findLeaks(JSON.stringify(shared))).toEqual([]);
  expect(shared.maskedCount).toBe(13);
});

test("a URL is listed whole with its mask", () => {
  const shared = sharePlayground(createPlayground("", "[]", { prompt: "Use redis://app:tr0ub4dor@db.example/0 now" }));
  expect(getSectionText(shared, /URL/)).toMatch(/^redis:\/\/app:\[secret [\da-f]{9} hidden\]@db.example\/0$/);
});
