import { expect, test } from "vitest";
import {
  buildPlaygroundView,
  createSimulatorSend,
  simulatePlayground,
} from "@/lib/core/document/testing/simulate-playground";
import { createExamplePlayground } from "@/lib/features/playground/examples/create-example-playground";
import { PLAYGROUND_EXAMPLES } from "@/lib/features/playground/examples/playground-examples";
import { editRequestText, presentPlayground } from "./testing/presentation-helpers";

test("a problem that no other slide shows gets a slide with the text of its turn's problem", async () => {
  const example = PLAYGROUND_EXAMPLES.find(({ id }) => id === "basic");
  const opened = await createExamplePlayground(example, createSimulatorSend());
  const edited = await editRequestText(opened, 0, (text) => text.replace('"defer_loading"', '"deferLoading"'));
  const playground = await simulatePlayground(edited);
  const [{ rule, title, message }] = (await buildPlaygroundView(playground)).steps[0].problems;
  expect(rule).toBe("mistaken-flag");
  const { slides } = await presentPlayground(playground);
  expect(slides.filter(({ isProblem }) => isProblem)).toMatchObject([
    { title, sentence: [{ text: message }], step: 0 },
  ]);
});
