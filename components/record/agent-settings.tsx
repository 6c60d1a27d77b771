import { useState, type ReactNode } from "react";
import { Button } from "@/components/ui/button";
import { CopyButton } from "@/components/ui/copy-button";
import type { BaseUrls } from "@/lib/core/agents/agent";
import { AGENT_IDS, AGENTS } from "@/lib/core/agents/agents";

const SETTINGS_BY_CLIENT: Record<string, (urls: BaseUrls) => { code: string; note: string }> = {
  "Anthropic SDK": ({ anthropic }) => ({
    code: `export ANTHROPIC_BASE_URL=${anthropic}`,
    note: "Python and TypeScript both read it. They still need an API key. The simulator accepts any value.",
  }),
  "OpenAI SDK": ({ openai }) => ({
    code: `export OPENAI_BASE_URL=${openai}`,
    note: "For Chat Completions and Responses. The SDK still needs an API key. The simulator accepts any value.",
  }),
  "AI SDK": ({ anthropic, openai }) => ({
    code: `const anthropic = createAnthropic({ baseURL: "${anthropic}/v1" });\nconst openai = createOpenAI({ baseURL: "${openai}" });`,
    note: "Use these in place of the default providers.",
  }),
  ...Object.fromEntries(
    AGENT_IDS.map((id) => [
      AGENTS[id].name,
      (urls: BaseUrls) => ({
        code: AGENTS[id].formatCommand(urls),
        note: `On this machine, “deferlab record -- ${id}” does this for you, whatever the agent’s own settings say.`,
      }),
    ]),
  ),
};

export function AgentSettings({ urls }: { urls: BaseUrls }): ReactNode {
  const [selectedClient, setSelectedClient] = useState("Anthropic SDK");
  const { code = "", note } = SETTINGS_BY_CLIENT[selectedClient]?.(urls) ?? {};
  return (
    <section aria-label="Settings to paste" className="flex flex-col gap-3 rounded-xl border bg-surface p-4">
      <div className="flex flex-wrap gap-0.5">
        {Object.keys(SETTINGS_BY_CLIENT).map((name) => (
          <Button
            key={name}
            look="quiet"
            aria-pressed={name === selectedClient}
            className="aria-pressed:bg-fill aria-pressed:text-ink"
            onClick={() => setSelectedClient(name)}
          >
            {name}
          </Button>
        ))}
      </div>
      <div className="flex items-start gap-3 rounded-lg bg-sunken p-3">
        <pre className="min-w-0 flex-1 self-center text-sm whitespace-pre-wrap wrap-anywhere">{code}</pre>
        <CopyButton text={code} />
      </div>
      <p className="text-sm text-muted">{note}</p>
    </section>
  );
}

export function FirstRequestInstructions({ urls }: { urls: BaseUrls }): ReactNode {
  return (
    <div className="mx-auto flex w-full max-w-3xl flex-col gap-5">
      <div>
        <h1 className="text-[28px]/9 font-semibold tracking-tight">Waiting for the first request</h1>
        <p className="text-[15px]/6 text-muted">Give your agent this base URL, then run it.</p>
      </div>
      <AgentSettings urls={urls} />
      <section className="text-muted">
        <h2 className="mb-1 font-semibold text-ink">If nothing arrives</h2>
        <ul className="flex list-disc flex-col gap-1 pl-4">
          <li>Restart the agent from the shell that has the setting. A request shows once its reply has ended.</li>
          <li>A base URL in its code, or in a coding agent’s settings, overrides the environment variable.</li>
          <li>Codex ignores OPENAI_BASE_URL, and needs the command above.</li>
          <li>From a container or another machine, replace the host with one that reaches Deferlab.</li>
          <li>Only Chat Completions, Messages and Responses calls are shown.</li>
        </ul>
      </section>
    </div>
  );
}
