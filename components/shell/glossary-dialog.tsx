import type { ReactNode } from "react";
import { Dialog } from "@/components/ui/dialog";
import { METHODS } from "@/lib/core/methods/methods";

const GLOSSARY: Record<string, Record<string, string>> = {
  "The setup": {
    Endpoint: "The server that receives the requests. The simulator is built in, and needs no API key.",
    Surface:
      "The API that a request is written for: Chat Completions, Messages or Responses. A check mark shows where the model and method work.",
    Method: "How the tools that a search finds reach the model.",
  },
  "The tools": {
    Catalog: "All the tools that your agent can use.",
    Schema: "A tool’s definition: its name, description and arguments.",
    "Up front": "The tool’s schema is in the prompt from the first request.",
    Deferred: "The tool’s schema stays out of the prompt until a search finds it.",
    Loaded: "A search has found this deferred tool, so its schema is now in the prompt.",
    "Tool index": "A short list of the deferred tools in the system prompt. It tells the model what it can search for.",
    "Every tool": "The same conversation with all tools up front. Savings are measured against it.",
  },
  "The figures": {
    Reported: "The endpoint gave this count in its reply.",
    Simulated: "The simulator gave this count. Its model follows a script.",
    Estimated: "Deferlab counted or predicted this itself.",
    Cached: "Prompt tokens that the endpoint reused from an earlier request, usually at a lower price.",
  },
  "The methods": Object.fromEntries(Object.values(METHODS).map(({ name, summary }) => [name, summary])),
  "The run": {
    Run: "One conversation with one setup.",
    Turn: "One request and its reply. Step sends one turn.",
    Branch: "Another version of a run, which starts when you edit or retry a turn.",
    Recording: "The requests and replies of a real agent, saved as they passed through Deferlab.",
    Finding: "A problem in a recording or log, with what it cost.",
    Recall: "How often the search returns the tool that a query needs.",
  },
};

export default function GlossaryDialog({ onClose }: { onClose(): void }): ReactNode {
  return (
    <Dialog title="Glossary" size="large" onClose={onClose}>
      {/* Focusable, so that the arrow keys scroll the dialog. */}
      <div tabIndex={0} data-autofocus className="gap-10 outline-none md:columns-2">
        {Object.entries(GLOSSARY).map(([heading, terms]) => (
          <section key={heading} className="mb-4 break-inside-avoid">
            <h3 className="mb-1.5 border-b pb-1 text-muted">{heading}</h3>
            <dl className="flex flex-col gap-1.5">
              {Object.entries(terms).map(([term, definition]) => (
                <div key={term} className="grid gap-x-3 sm:grid-cols-[6rem_1fr]">
                  <dt className="font-semibold">{term}</dt>
                  <dd>{definition}</dd>
                </div>
              ))}
            </dl>
          </section>
        ))}
      </div>
    </Dialog>
  );
}
