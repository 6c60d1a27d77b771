export interface ExampleCatalog {
  /** Links name the catalog by this, so its text never changes. A changed catalog takes a new id and a new file. */
  id: string;
  /** The `hashText` of its text, used to recognize this catalog in a run. */
  textId: string;
  title: string;
  /** The first is the one that a new playground starts with. */
  prompts: string[];
  /** The names of the tools that start up front. */
  upFront: string[];
  /** The catalog text, imported on demand. */
  load(): Promise<string>;
}

/**
 * Serializes `file` without `writeCatalogText`, because a future change to that function would alter existing links.
 */
function serializeCatalogFile(file: { default: unknown[] }): string {
  return `[\n${file.default.map((tool) => JSON.stringify(tool)).join(",\n")}\n]`;
}

export const EXAMPLE_CATALOGS: { company: ExampleCatalog; weather: ExampleCatalog } = {
  company: {
    id: "company-1",
    textId: "1toq5320bcbzhf",
    title: "Company stack",
    prompts: [
      "Refund the duplicate charge on order 4812.",
      'Track the shipment of order 4812, then post the message "It ships today" to channel #support.',
      "Check the stock of TENT-2P and BOOT-42.",
      "Void invoice INV-2041.",
      "Change subscription sub_310 to the business plan with 40 seats.",
      "Start a return of order 5120 because it arrived damaged.",
      "Escalate ticket 7731 to the payments team.",
      'Search the help center articles for "gift cards".',
      'Create a chat channel named "spring-launch".',
      'Search the chat messages for "carrier strike".',
      "Get the customer profile of dana@example.com.",
      "Move deal D-88 to the negotiation stage.",
      "Who is on call for the logistics team?",
      'Roll back the deployment of service "checkout".',
    ],
    upFront: ["get_order", "get_ticket"],
    load: () => import("./company-1.json").then(serializeCatalogFile),
  },
  weather: {
    id: "weather-1",
    textId: "12n926a1frstx6",
    title: "Weather",
    prompts: [
      "What's the weather in Tokyo?",
      "What's the stock price of NVDA?",
      "What's the weather in Tokyo and Paris?",
      "Get the weather in Oslo, then get the stock price of AAPL.",
    ],
    upFront: [],
    load: () => import("./weather-1.json").then(serializeCatalogFile),
  },
};
