import type { ReactNode } from "react";
import { Field } from "@/components/ui/field";
import { getBackend } from "@/lib/browser/backend/backend";
import { writeEmbedSnippet } from "@/lib/core/document/link/link-address";
import { AddressField } from "@/components/ui/copy-button";

interface EmbedSectionProps {
  /** The static site's URL. Absent if links point at a server, whose pages refuse to be framed. */
  address?: string;
  fragment?: string;
}

export function EmbedSection({ address, fragment }: EmbedSectionProps): ReactNode {
  if (!address) {
    return (
      <p className="text-sm text-muted">
        To embed a run in a wiki, host the output of <code>deferlab site</code> and set DEFERLAB_PUBLIC_URL to it.
      </p>
    );
  }
  const requirement = getBackend().offers.embedding
    ? ""
    : " DEFERLAB_PUBLIC_URL must name a static site, not a server.";
  return (
    <Field label="Embed" hint={`A compact view for a docs page or wiki.${requirement}`}>
      {(attributes) => (
        <AddressField
          {...attributes}
          value={fragment ? writeEmbedSnippet(address, fragment) : ""}
          copyLabel="Copy HTML"
        />
      )}
    </Field>
  );
}
