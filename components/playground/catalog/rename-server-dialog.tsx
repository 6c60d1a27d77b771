import { useId, useState, type FormEvent, type ReactNode } from "react";
import { Button } from "@/components/ui/button";
import { Dialog } from "@/components/ui/dialog";
import { TextField } from "@/components/ui/field";
import { notifyError } from "@/lib/browser/notifications/toast-store";
import { getRun } from "@/lib/browser/persistence/playground-store";
import { applyCatalogChange } from "@/lib/features/playground/catalog/catalog-actions";
import { renameServer, useCatalog } from "@/lib/features/playground/catalog/catalog-store";

export default function RenameServerDialog({ server, onClose }: { server: string; onClose(): void }): ReactNode {
  const formId = useId();
  const [input, setInput] = useState(server);
  const name = input.trim();
  const isExistingServer = useCatalog(
    ({ tools }) => name !== server && name !== "" && tools.some((tool) => tool.server === name),
  );

  async function handleSubmit(event: FormEvent): Promise<void> {
    event.preventDefault();
    onClose();
    if (name === server) return;
    const change = await renameServer(getRun().setup, server, name);
    const applied = await applyCatalogChange(
      change,
      name ? `The server is now called ${name}.` : "These tools now have no server.",
    );
    if (!applied.ok) notifyError(applied.error);
  }

  const footer = (
    <Button look="primary" type="submit" form={formId}>
      Rename
    </Button>
  );
  return (
    <Dialog title="Rename server" onClose={onClose} footer={footer}>
      <form id={formId} onSubmit={(event) => void handleSubmit(event).catch(notifyError)}>
        <TextField
          label="Server name"
          hint={
            isExistingServer
              ? "Another server has this name, so the two will be merged."
              : "Its tools keep their names."
          }
          data-autofocus
          value={input}
          onChange={setInput}
        />
      </form>
    </Dialog>
  );
}
