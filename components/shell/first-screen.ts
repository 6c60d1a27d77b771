import { usePlayground } from "@/lib/browser/persistence/playground-store";
import { EXAMPLE_CATALOGS } from "@/lib/core/catalog/examples/example-catalogs";
import { DEFAULT_MODEL } from "@/lib/core/providers/baseten";

/**
 * Whether the playground is as a new user first sees it: the example catalog and the default model, with nothing sent or edited. Controls that
 * do not apply yet are left out until it is false.
 */
export function useIsFirstScreen(): boolean {
  return usePlayground(
    ({ opened, playground: { runs, example, view } }) =>
      opened === 0 ||
      (runs.length === 1 &&
        runs[0]?.leaf === null &&
        runs[0].setup.catalog === EXAMPLE_CATALOGS.company.textId &&
        runs[0].setup.model === DEFAULT_MODEL &&
        !example &&
        view.tokensTab === "prompt" &&
        (view.inspectorTab === "request" || view.inspectorTab === "model")),
  );
}
