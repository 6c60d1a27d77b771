import * as fc from "fast-check";
import { createPlayground } from "@/lib/core/document/playground";
import { withDraftText, withTurnText } from "./requests";

const EDGE_CASE_STRINGS = [
  '"',
  "\\",
  "\n",
  "\r\n",
  "\0",
  "\ud83d",
  "\ude00",
  "😀",
  "天气",
  "\ufeff",
  '{"$":3}',
  "$&",
  "a long run of words, ".repeat(4),
];

/** Text with quotes, lone surrogates, look-alikes of the codecs' markers, and repeats. */
export const arbitraryEdgeCaseText = fc
  .array(fc.oneof(fc.constantFrom(...EDGE_CASE_STRINGS), fc.string({ unit: "binary" })), { maxLength: 8 })
  .map((parts) => parts.join(""));

export const arbitraryPlayground = fc
  .tuple(
    arbitraryEdgeCaseText,
    arbitraryEdgeCaseText,
    arbitraryEdgeCaseText,
    fc.array(fc.tuple(arbitraryEdgeCaseText, arbitraryEdgeCaseText), { maxLength: 3 }),
  )
  .map(([title, description, draft, exchanges]) => {
    const tools = JSON.stringify([{ name: "tool", description }]);
    let playground = createPlayground(title, tools, {
      prompt: description,
      upFront: Array(title.length * 9).fill(title),
    });
    const getLeafId = () => playground.runs[0].leaf;
    for (const [input, body] of exchanges) {
      const request = `{"input": ${JSON.stringify(input)}, "tools": [ ${tools.slice(1)}}`;
      playground = withTurnText(playground, getLeafId(), request, body, { $: input, turns: body });
    }
    const withDraft = withDraftText(playground, playground.runs[0].turns[0]?.id ?? null, draft);
    return { ...withDraft, queries: [{ query: draft, gold: [title] }], results: [{ tool: title, text: draft }] };
  });

const removeCacheControl = (message) => ({ ...message, cache_control: undefined });

/** What agents and editors do to a request between one turn and the next. */
const CHANGES = {
  append: (body, _, content) => ({ ...body, messages: [...body.messages, { role: "user", content }] }),
  repeat: (body) => ({ ...body, messages: [...body.messages, ...body.messages.slice(-3)] }),
  edit: (body, targetIndex, content) => ({
    ...body,
    messages: body.messages.map((old, messageIndex) => (messageIndex === targetIndex ? { ...old, content } : old)),
  }),
  compact: (body, targetIndex) => ({ ...body, messages: body.messages.slice(targetIndex) }),
  reorder: (body) => Object.fromEntries(Object.entries(body).reverse()),
  cache: (body, targetIndex) => ({
    ...body,
    messages: body.messages.map((old, messageIndex) =>
      messageIndex === targetIndex ? { ...old, cache_control: { type: "ephemeral" } } : removeCacheControl(old),
    ),
  }),
  load: (body, _, description) => ({ ...body, tools: [...body.tools, { name: "more", description }] }),
};

const SERIALIZERS = [
  (body) => JSON.stringify(body),
  (body) => `${JSON.stringify(body, null, 2).replaceAll("\n", "\r\n")}\n`,
  (body) => JSON.stringify(body).replaceAll("\\ud83d", "\ud83d"),
  (body, text) => JSON.stringify(body).slice(0, -2) + text,
  (_, text) => text,
];

/** Requests that each follow from the one before. `parent` is the index of an earlier one, or -1. */
export const requestSequence = fc
  .array(
    fc.tuple(
      fc.constantFrom(...Object.values(CHANGES)),
      fc.nat(3),
      arbitraryEdgeCaseText,
      fc.constantFrom(...SERIALIZERS),
      fc.nat(2),
    ),
    { minLength: 1, maxLength: 10, size: "max" },
  )
  .map((steps) => {
    let body = {
      model: "any",
      tools: [{ name: "ping" }],
      messages: ["a", "b", "c"].map((content) => ({ role: "user", content })),
    };
    return steps.map(([change, targetIndex, messageText, serialize, back], index) => {
      body = change(body, targetIndex, messageText);
      return {
        text: serialize(body, messageText),
        reply: messageText,
        parent: Math.max(-1, index - (back === 2 ? 2 : 1)),
      };
    });
  });
