import { useEffect, useState, type FormEvent, type ReactNode } from "react";
import { Button } from "@/components/ui/button";
import { Field } from "@/components/ui/field";
import { HeadersField, readHeaderLines } from "@/components/ui/headers-field";
import { getBackend } from "@/lib/browser/backend/backend";
import { useEndpoints } from "@/lib/browser/backend/endpoint-store";
import { parseHeaders } from "@/lib/core/catalog/mcp/command-options";
import type { HttpServer } from "@/lib/core/catalog/mcp/connect-http";
import { prepareServer } from "@/lib/features/playground/catalog/catalog-store";
import { getLaunchedServerNames } from "@/lib/features/playground/tools/tool-server-store";

interface ServerFormProps {
  onChange(server: HttpServer | undefined): void;
  /** Whether the server stays connected after the import. */
  stayConnected: boolean;
  onStayConnectedChange(stayConnected: boolean): void;
}

/** The headers are discarded when the dialog closes or, if the server stays connected, when the page unloads. */
export function ServerForm({ onChange, stayConnected, onStayConnectedChange }: ServerFormProps): ReactNode {
  const unlocked = useEndpoints(({ status }) => status?.access === "unlocked");
  const [error, setError] = useState<string>();
  // Preload only: Connect retries the download and reports a failure.
  useEffect(() => void Promise.allSettled([prepareServer()]), []);
  function handleSubmit(event: FormEvent<HTMLFormElement>): void {
    event.preventDefault();
    const form = new FormData(event.currentTarget);
    const headers = parseHeaders(readHeaderLines(form));
    setError(headers.ok ? undefined : headers.error);
    const url = String(form.get("address")).trim();
    onChange(headers.ok ? { url, headers: headers.value, taken: getLaunchedServerNames() } : undefined);
  }
  return (
    <form
      autoComplete="off"
      className="flex flex-col gap-4"
      onSubmit={handleSubmit}
      onChange={() => onChange(undefined)}
    >
      <Field
        label="Server address"
        hint="Your browser lists the server’s tools over Streamable HTTP. It does not run any of them."
      >
        {(attributes) => (
          <div className="flex gap-2">
            <input
              {...attributes}
              name="address"
              type="url"
              required
              placeholder="https://example.com/mcp"
              className="input flex-1"
            />
            <Button type="submit">Connect</Button>
          </div>
        )}
      </Field>
      <HeadersField hint="They are sent only to this address, and are never saved." error={error} />
      {getBackend().offers.server && (
        <label className="flex items-center gap-2" onChange={(event) => event.stopPropagation()}>
          <input
            type="checkbox"
            className="shrink-0"
            disabled={!unlocked}
            checked={stayConnected}
            onChange={({ target }) => onStayConnectedChange(target.checked)}
          />
          Stay connected in this tab, so that you can run its tools{!unlocked && " (needs the access token)"}
        </label>
      )}
      <p className="text-sm text-muted">
        To import a stdio server, run <code className="text-ink">deferlab import --open -- COMMAND</code>. To import
        every server in a config and run their tools, start <code className="text-ink">deferlab --mcp mcp.json</code>.
      </p>
    </form>
  );
}
