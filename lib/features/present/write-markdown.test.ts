import * as fc from "fast-check";
import { marked } from "marked";
import { expect, test } from "vitest";
import { writeCatalogText } from "@/lib/core/catalog/catalog-text";
import { EXAMPLE_CATALOGS } from "@/lib/core/catalog/examples/example-catalogs";
import { createPlayground } from "@/lib/core/document/playground";
import { simulatePlayground } from "@/lib/core/document/testing/simulate-playground";
import { createSend } from "@/lib/core/transport/send-request";
import { editRequestText, presentPlayground } from "./testing/presentation-helpers";
import { writeMarkdown } from "./write-markdown";

const MARKUP_FRAGMENTS = [
  "`",
  "```",
  "~~~",
  "\n",
  "\r",
  "\n\n",
  " ",
  "\\",
  "|",
  "*",
  "<img src=x>",
  "[a](b)",
  "@sam",
  "# ",
  "https://a.example",
];

/** Renders `markdown` to HTML and removes the `<code>` elements. */
const renderWithoutCode = (markdown) => marked.parse(markdown).replace(/<code[^]*?<\/code>/g, "");

test("it gives the totals with their sources, then each slide", async () => {
  const { load, prompts } = EXAMPLE_CATALOGS.weather;
  const markdown = writeMarkdown(
    "Weather",
    await presentPlayground(await simulatePlayground(createPlayground("", await load(), { prompt: prompts[0] }))),
  );
  const html = marked.parse(markdown);
  expect(markdown).toContain("Simulated: scripted model.");
  expect(html).toMatch(/<strong>\d+% more<\/strong>[^]*<table>[^]*Cost of 1,000 conversations[^]*1 more[^]*<\/table>/);
  expect(html.match(/<h3>/g)).toHaveLength(6);
  expect(markdown).toContain('{ "type": "tool_reference", "tool_name": "get_weather" }');
  expect(markdown).toMatch(
    /Request 2: \d+ prompt tokens \(simulated, \d+ cached\), against \d+ with every tool \(estimated\)/,
  );
});

test("it gives the question of a run with no search", async () => {
  const catalog = writeCatalogText([{ name: "get_weather", description: "Get the weather", parameters: {} }]);
  const setup = { prompt: "Get the weather, please", upFront: ["get_weather"] };
  const markdown = writeMarkdown(
    "Weather",
    await presentPlayground(await simulatePlayground(createPlayground("", catalog, setup))),
  );
  expect(markdown).not.toContain("The model searches");
  expect(markdown).toContain("Asked: “`Get the weather, please`”");
});

test("users' text is never markup, a link or a mention", async () => {
  const hostile = fc
    .array(fc.constantFrom(...MARKUP_FRAGMENTS), { maxLength: 6 })
    .map((fragments) => `${fragments.join("")}MARK${fragments.join("")}`);
  await fc.assert(
    fc.asyncProperty(hostile, fc.boolean(), async (text, asModel) => {
      const tools = [{ name: `get_weather${text}`, server: text, description: `${text} weather`, parameters: {} }];
      const setup = { prompt: `Get the weather ${text}`, system: text, ...(asModel && { model: text }) };
      const playground = await simulatePlayground(createPlayground("", writeCatalogText(tools), setup));
      const markdown = writeMarkdown(text, await presentPlayground(playground));
      expect(markdown).toContain("MARK");
      expect(renderWithoutCode(markdown)).not.toMatch(/MARK|<img|<a |@sam|example|`/);
      expect(renderWithoutCode(markdown)).toContain("Made with Deferlab");
    }),
    { numRuns: 60 },
  );
});

test("a name in a problem's message is never markup, a link or a mention", async () => {
  const addResult = (text) => {
    const result = { role: "tool", tool_call_id: "<img src=x> [a](b) @sam", content: "Done." };
    return text.replace('"messages": [', `"messages": [${JSON.stringify(result)},`);
  };
  const edited = await editRequestText(createPlayground("", "[]", { prompt: "Hello." }), 0, addResult);
  const send = createSend(async () => Response.json({ choices: [{ message: { content: "Sunny." } }] }));
  const markdown = writeMarkdown("Weather", await presentPlayground(await simulatePlayground(edited, send)));
  expect(markdown).toContain("No open call has the id <img src=x> [a](b) @sam.");
  expect(renderWithoutCode(markdown)).not.toMatch(/<img|<a |@sam/);
});
