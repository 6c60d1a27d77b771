import { useId, useState, type FormEvent, type ReactNode } from "react";
import { Callout } from "@/components/ui/badge";
import { Button } from "@/components/ui/button";
import { Dialog } from "@/components/ui/dialog";
import { TextField } from "@/components/ui/field";
import { HeadersField, readHeaderLines } from "@/components/ui/headers-field";
import { notifyError } from "@/lib/browser/notifications/toast-store";
import { parseHeaders } from "@/lib/core/catalog/mcp/command-options";
import type { HttpServer } from "@/lib/core/catalog/mcp/connect-http";
import { findRememberedServer, reconnectServer } from "@/lib/features/playground/tools/connect-tab";

/** Reconnects with one click, and asks for the address and headers if this tab does not have them or they fail. */
export default function ReconnectServer({ serverId, name }: { serverId: string; name: string }): ReactNode {
  const formId = useId();
  const [dialog, setDialog] = useState<{ error?: string }>();
  const [connecting, setConnecting] = useState(false);
  const { url, needsHeaders } = findRememberedServer(serverId) ?? {};

  async function connect(server: HttpServer): Promise<void> {
    setConnecting(true);
    const result = await reconnectServer(serverId, server).catch(notifyError);
    setConnecting(false);
    if (result && !result.ok) setDialog({ error: result.error });
  }
  function handleSubmit(event: FormEvent<HTMLFormElement>): void {
    event.preventDefault();
    const form = new FormData(event.currentTarget);
    const headers = parseHeaders(readHeaderLines(form));
    if (headers.ok) void connect({ url: String(form.get("address")).trim(), headers: headers.value });
    else setDialog({ error: headers.error });
  }

  const footer = (
    <Button look="primary" type="submit" form={formId} disabled={connecting}>
      Connect
    </Button>
  );
  return (
    <div className="flex flex-wrap items-center gap-x-3 gap-y-1 pb-1 text-sm">
      <p className="text-muted wrap-anywhere">This tool’s server is not connected.</p>
      <Button
        small
        disabled={connecting && !dialog}
        onClick={() => (url && !needsHeaders ? connect({ url, headers: {} }) : setDialog({}))}
      >
        Reconnect
      </Button>
      {dialog && (
        <Dialog title={`Reconnect “${name}”`} size="small" onClose={() => setDialog(undefined)} footer={footer}>
          <form id={formId} autoComplete="off" className="flex flex-col gap-4" onSubmit={handleSubmit}>
            <TextField
              label="Server address"
              hint="Enter the address that you imported these tools from."
              data-autofocus
              name="address"
              type="url"
              required
              defaultValue={url}
            />
            <HeadersField hint="They are sent only to this address, and are never saved." />
            {dialog.error && <Callout tone="bad">{dialog.error}</Callout>}
          </form>
        </Dialog>
      )}
    </div>
  );
}
