import { writeCatalogText } from "@/lib/core/catalog/catalog-text";
import { createPlayground } from "@/lib/core/document/playground";
import { getRunArguments, simulatePlayground } from "@/lib/core/document/testing/simulate-playground";
import { formatBytes, formatDuration, formatPlural } from "@/lib/core/util/numbers";
import { buildPresentation } from "@/lib/features/present/build-presentation";
import { measureMedianTime, type Benchmark } from "./benchmark";

export const benchmark: Benchmark = async ({ sizes, createTools, reportResult }) => {
  for (const size of sizes) {
    const setup = { prompt: "Merge pull request 42 in octo/app" };
    const presentArguments = await getRunArguments(
      await simulatePlayground(createPlayground("", writeCatalogText(createTools(size)), setup)),
    );
    // Warm-up: Present opens on a run whose tokens the playground has already counted.
    const presentation = await buildPresentation(...presentArguments);
    const milliseconds = await measureMedianTime(5, () => buildPresentation(...presentArguments));
    reportResult({
      what: `Make Present's slides, ${formatPlural(size, "tool")}`,
      value: `${formatDuration(milliseconds)} for ${formatPlural(presentation.slides.length, "slide")}, ${formatBytes(JSON.stringify(presentation).length)}`,
    });
  }
};
