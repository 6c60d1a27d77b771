import { useState, type ReactNode } from "react";
import { UnlockForm } from "@/components/playground/setup/endpoint-note";
import { Callout } from "@/components/ui/badge";
import { Button } from "@/components/ui/button";
import { formatPlural, formatTime } from "@/lib/core/util/numbers";
import { Select } from "@/components/ui/field";
import { useEndpoints } from "@/lib/browser/backend/endpoint-store";
import { isLocalAddress } from "@/lib/core/document/link/link-address";
import type { PlaygroundDocument } from "@/lib/core/document/playground";
import {
  createShortLink,
  deleteShortLink,
  listStoredShortLinks,
  type StoredShortLink,
} from "@/lib/features/share/share-actions";
import { AddressField } from "@/components/ui/copy-button";
import { useAsyncAction } from "./use-async-action";

const DAY_SECONDS = 86_400;
const EXPIRIES = [
  { seconds: 0, label: "Never expires" },
  { seconds: 3600, label: "Expires in an hour" },
  { seconds: DAY_SECONDS, label: "Expires in a day" },
  { seconds: 7 * DAY_SECONDS, label: "Expires in a week" },
  { seconds: 30 * DAY_SECONDS, label: "Expires in 30 days" },
];

interface ShortLinkSectionProps {
  playground?: PlaygroundDocument;
  fragment?: string;
}

function createLinkLabel({ title, runs, queries, view }: PlaygroundDocument): Pick<StoredShortLink, "title" | "about"> {
  const turnCount = runs.flatMap((run) => run.turns).length;
  const summaryParts = [
    turnCount > 0 ? formatPlural(turnCount, "turn") : "No turns",
    queries.length > 0 && formatPlural(queries.length, "saved query", "saved queries"),
    view.present !== null && "opens in Present",
  ];
  return { title, about: `${summaryParts.filter(Boolean).join(", ")}. Made on ${formatTime(Date.now(), "medium")}.` };
}

function describeExpiry({ expiresAt }: StoredShortLink): string {
  if (expiresAt === null) return "It stays until you delete it.";
  return `It expires on ${formatTime(expiresAt)}.`;
}

function UnavailableReason(): ReactNode {
  const status = useEndpoints((state) => state.status);
  if (!status) return <p className="text-sm text-muted">Deferlab&apos;s server has not answered. Reload the page.</p>;
  if (status.access === "locked" && !status.shortLinksOff) {
    return (
      <div className="flex flex-col gap-1.5 text-sm">
        <p className="text-muted">
          Creating a short link requires this server&apos;s access token. Opening one does not.
        </p>
        <UnlockForm />
      </div>
    );
  }
  const reason = status.shortLinksOff ?? "Short links are off until the server is given a DEFERLAB_ACCESS_TOKEN.";
  return <p className="text-sm text-muted">{reason}</p>;
}

export function ShortLinkSection({ playground, fragment }: ShortLinkSectionProps): ReactNode {
  const available = useEndpoints(({ status }) => status?.access === "unlocked" && !status.shortLinksOff);
  const [seconds, setSeconds] = useState(0);
  const [links, setLinks] = useState(listStoredShortLinks);
  const [lastCreated, setLastCreated] = useState<{ fragment: string; link: StoredShortLink }>();
  const [confirmingId, setConfirmingId] = useState<string>();
  const { busy, failure, attempt } = useAsyncAction();
  // A link created before the share options changed has different content, so it moves to `previousLinks`.
  const current = lastCreated?.fragment === fragment ? lastCreated?.link : undefined;
  const previousLinks = links.filter(({ id }) => id !== current?.id);

  async function handleCreate(): Promise<string | void> {
    if (!playground || fragment === undefined) return;
    const created = await createShortLink(fragment, createLinkLabel(playground), seconds || undefined);
    if (!created.ok) return created.error;
    setLastCreated({ fragment, link: created.value });
    setLinks([created.value, ...links]);
  }
  async function handleDelete(link: StoredShortLink): Promise<string | void> {
    const errorMessage = await deleteShortLink(link);
    if (errorMessage) return errorMessage;
    setLinks((all) => all.filter(({ id }) => id !== link.id));
    if (link.id === lastCreated?.link.id) setLastCreated(undefined);
  }
  const renderLinkField = (link: StoredShortLink, label: string): ReactNode =>
    confirmingId === link.id ? (
      <div role="group" aria-label="Delete this link?" className="flex flex-wrap items-center gap-2">
        <p className="grow">Delete this link? It will stop working for everyone.</p>
        <Button once onClick={() => attempt(() => handleDelete(link))}>
          Delete the link
        </Button>
        <Button once autoFocus onClick={() => setConfirmingId(undefined)}>
          Keep it
        </Button>
      </div>
    ) : (
      <AddressField
        aria-label={label}
        value={`${location.origin}/s/${link.id}`}
        copyLabel="Copy"
        autoFocus={link === current}
      >
        <Button aria-label={`Delete ${label.replace("S", "s")}`} onClick={() => setConfirmingId(link.id)}>
          Delete
        </Button>
      </AddressField>
    );

  return (
    <div className="flex flex-col gap-1">
      <h3 className="font-medium">Short link</h3>
      {current && renderLinkField(current, "Short link")}
      {!current && !available && <UnavailableReason />}
      {!current && available && (
        <div className="flex flex-wrap gap-2">
          <Select aria-label="Expiry" value={seconds} onChange={(event) => setSeconds(Number(event.target.value))}>
            {EXPIRIES.map((expiry) => (
              <option key={expiry.seconds} value={expiry.seconds}>
                {expiry.label}
              </option>
            ))}
          </Select>
          <Button disabled={fragment === undefined} onClick={() => busy || attempt(handleCreate)}>
            Make a short link
          </Button>
        </div>
      )}
      {(current ?? available) && (
        <p className="text-sm wrap-anywhere text-muted">
          {isLocalAddress(location.origin)
            ? "Stored on this server, so it opens only on this computer."
            : "Stored on this server, for anyone who has the address."}{" "}
          {current && describeExpiry(current)}
        </p>
      )}
      {failure && <Callout tone="bad">{failure}</Callout>}
      {previousLinks.length > 0 && (
        <details className="text-sm">
          <summary className="py-1 text-muted">
            {formatPlural(previousLinks.length, "earlier short link")} from this browser
          </summary>
          <ul className="flex flex-col gap-2 pt-1">
            {previousLinks.map((link) => (
              <li key={link.id} className="flex flex-col gap-1">
                <p className="wrap-anywhere">
                  {link.title}.{" "}
                  <span className="text-muted">
                    {link.about} {describeExpiry(link)}
                  </span>
                </p>
                {renderLinkField(link, `Short link to ${link.title}`)}
              </li>
            ))}
          </ul>
        </details>
      )}
    </div>
  );
}
