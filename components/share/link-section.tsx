import type { ReactNode } from "react";
import { Field } from "@/components/ui/field";
import { MAX_LINK_LENGTH } from "@/lib/core/document/link/link-address";
import { formatCount } from "@/lib/core/util/numbers";
import type { Result } from "@/lib/core/util/result";
import { AddressField } from "@/components/ui/copy-button";

/** Slack is reported to truncate a message at this length. */
const MAX_CHAT_LINK_LENGTH = 4000;

interface LinkSectionProps {
  address: string;
  fragment?: Result<string>;
  primary: boolean;
}

export function LinkSection({ address, fragment, primary }: LinkSectionProps): ReactNode {
  const link = fragment?.ok ? `${address}/${fragment.value}` : "";
  const length = `${formatCount(link.length)} characters`;
  let error = fragment?.ok === false ? `This playground cannot be shared. ${fragment.error}` : undefined;
  if (link.length > MAX_LINK_LENGTH) error = `At ${length}, it is too long to rely on. Use Download instead.`;
  const hint =
    link.length > MAX_CHAT_LINK_LENGTH
      ? `${length}, so Slack and other chat programs may cut it. For chat, use Download as a page.`
      : `${length}. Everything is inside the link, and no server stores it.`;
  return (
    <Field label="Link" hint={fragment ? hint : "Making the link…"} error={error}>
      {(attributes) =>
        fragment ? (
          <AddressField {...attributes} value={error ? "" : link} copyLabel="Copy link" primary={primary} />
        ) : (
          <div className="h-8 rounded-lg bg-fill" />
        )
      }
    </Field>
  );
}
