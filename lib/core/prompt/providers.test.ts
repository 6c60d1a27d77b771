import * as fc from "fast-check";
import { countTokens } from "gpt-tokenizer/encoding/o200k_base";
import { describe, expect, it } from "vitest";
import { createCheckContext } from "@/lib/core/diagnostics/check-request";
import { findModelVendor } from "@/lib/core/providers/providers";
import { createTarget } from "@/lib/core/providers/target";
import { loadCounter } from "./counter";
import { getPrompt } from "./request-analysis";
import { writeDeclaration } from "./write-declaration";

const user = { role: "user", content: "Book a table." };
const parameters = { type: "object", properties: { seats: { type: "integer" } }, required: ["seats"] };
const book = { name: "book", description: "Books a table.", parameters };
const claudeTool = { name: "book", description: "Books a table.", input_schema: parameters };

async function buildBodyPrompt(surface, body) {
  const analysis = createCheckContext(surface, body, {
    metadata: { provider: findModelVendor(body.model) ?? "baseten" },
  });
  return getPrompt(analysis, await loadCounter(analysis.target.family));
}

it.each([
  ["claude-sonnet-4-5-20250929", "claude", "works"],
  ["claude-sonnet-4-20250514", "claude", "ignores"],
  ["claude-3-5-haiku-latest", "claude", "ignores"],
  ["anthropic/claude-opus-4.7", "claude-4.7", "works"],
  ["claude-fable-5", "claude-4.7", "works"],
  ["gpt-5.4-mini", "gpt", "works"],
  ["openai/gpt-5.2", "gpt", "ignores"],
  ["o4-mini", "gpt", "ignores"],
  ["openai/gpt-oss-120b", "glm", "unverified"],
])("%s is counted as %s, and its support is %s", (slug, family, support) => {
  const provider = findModelVendor(slug) ?? "openai";
  const surface = provider === "anthropic" ? "messages" : "responses";
  expect(createTarget(slug, surface, { provider })).toMatchObject({ family, support });
});

describe("GPT", () => {
  it("counts text as o200k_base does", async () => {
    const counter = await loadCounter("gpt");
    const unit = fc.constantFrom(..."abZ9_'\"{}:,./\n\té退款😀", " the", "'ll", "  ");
    await fc.assert(
      fc.property(fc.string({ unit, maxLength: 30 }), (text) => counter.text(text) === countTokens(text)),
    );
  });

  it("is shown a declaration, which terminates on a recursive schema", () => {
    const node = { type: "object", properties: { next: { $ref: "#/$defs/Node" } } };
    const properties = {
      area: { description: "Where to sit.", enum: ["in", "out"] },
      list: { type: "array", items: { $ref: "#/$defs/Node" } },
    };
    expect(writeDeclaration({ ...book, parameters: { properties, required: ["area"], $defs: { Node: node } } })).toBe(
      '// Books a table.\ntype book = (_: {\n// Where to sit.\narea: "in" | "out",\nlist?: {\nnext?: Node,\n}[],\n}) => any;\n\n',
    );
  });

  it("still sees a deferred function's description under hosted search, but of a namespace only the group's", async () => {
    const deferred = { type: "function", ...book, defer_loading: true };
    const group = { type: "namespace", name: "bar", description: "Drinks.", tools: [{ ...deferred, name: "pour" }] };
    const tools = [{ type: "tool_search" }, deferred, group];
    const { blocks } = await buildBodyPrompt("responses", { model: "gpt-5.4", input: [user], tools });
    expect(blocks.find(({ segment }) => segment === "index").text).toBe("- book: Books a table.\n- bar: Drinks.");
  });
});

describe("Claude", () => {
  const countPromptTokens = async (model, extraFields) =>
    (await buildBodyPrompt("messages", { model, messages: [user], ...extraFields })).total;

  it("adds a preamble for tools, which is longer where a call is forced", async () => {
    const free = await countPromptTokens("claude-haiku-4-5", { tools: [claudeTool] });
    expect(free - (await countPromptTokens("claude-haiku-4-5"))).toBeGreaterThan(496);
    expect(await countPromptTokens("claude-haiku-4-5", { tools: [claudeTool], tool_choice: { type: "any" } })).toBe(
      free + 92,
    );
  });

  it("has about 30% more tokens from 4.7", async () => {
    const system = "Be brief and kind. ".repeat(500);
    expect(
      (await countPromptTokens("claude-opus-4-7", { system })) /
        (await countPromptTokens("claude-opus-4-6", { system })),
    ).toBeCloseTo(1.3);
  });

  it("counts a text document and an image of known size, and names the rest", async () => {
    const png = Buffer.from("89504e470d0a1a0a0000000d4948445200000118000000380806000000", "hex").toString("base64");
    const content = [
      { type: "document", source: { type: "text", media_type: "text/plain", data: "word ".repeat(1000) } },
      { type: "image", source: { type: "base64", media_type: "image/png", data: png } },
      { type: "image", source: { type: "url", url: "https://example.com/a.png" } },
    ];
    const tools = [{ type: "code_execution_20260120", name: "code_execution" }];
    const prompt = await buildBodyPrompt("messages", {
      model: "claude-haiku-4-5",
      tools,
      messages: [{ role: "user", content }],
    });
    const [document, ...images] = prompt.blocks.filter(({ kind }) => kind === "attachment").map(({ tokens }) => tokens);
    expect(document).toBeGreaterThan(1000);
    expect(images).toEqual([20, 0]);
    expect(prompt.uncounted).toEqual(["1 image", "the code_execution tool"]);
  });
});
