import { useState, type ReactNode } from "react";
import { NextStage } from "@/components/shell/next-stage";
import { Callout } from "@/components/ui/badge";
import { Dialog } from "@/components/ui/dialog";
import { Checkbox } from "@/components/ui/field";
import { getBackend } from "@/lib/browser/backend/backend";
import { useEndpoints } from "@/lib/browser/backend/endpoint-store";
import { usePlayground } from "@/lib/browser/persistence/playground-store";
import { isLocalAddress, MAX_LINK_LENGTH } from "@/lib/core/document/link/link-address";
import { getAllRuns, getCurrentRun } from "@/lib/core/document/playground";
import { getLeaves } from "@/lib/core/run/branches";
import { formatPlural } from "@/lib/core/util/numbers";
import type { ShareOptions } from "@/lib/features/share/share-context";
import { ContentsList } from "./contents-list";
import { EmbedSection } from "./embed-section";
import { FilesSection } from "./files-section";
import { LinkSection } from "./link-section";
import { ShortLinkSection } from "./short-link-section";
import { useShared } from "./use-shared";

export default function ShareDialog({ onClose }: { onClose(): void }): ReactNode {
  const source = usePlayground((state) => state.playground);
  const publicUrl = useEndpoints(({ status }) => status?.publicUrl);
  const [choices, setChoices] = useState<ShareOptions>({
    noTurns: false,
    noOthers: false,
    noQueries: false,
    present: false,
  });
  const { shared, fragment, summary } = useShared(source, choices);
  const playground = shared?.playground;
  const { turnCount = 0, draftCount = 0, queryCount = 0 } = summary?.omitted ?? {};
  const omittedLabel = [
    turnCount && formatPlural(turnCount, "turn"),
    draftCount && formatPlural(draftCount, "unsent draft"),
    queryCount && formatPlural(queryCount, "saved query", "saved queries"),
  ]
    .filter(Boolean)
    .join(" and ");
  const hasOthers = getAllRuns(source).length > 1 || getLeaves(getCurrentRun(source)).length > 1;
  const { offers, getAppUrl } = getBackend();
  const address = publicUrl ?? getAppUrl();
  const isEmbeddable = offers.embedding || address !== getAppUrl();
  const linkFragment = fragment?.ok ? fragment.value : undefined;
  // A link to a downloaded page would hold the path of its file, and open for nobody else.
  const hasLinks = address.startsWith("http");
  const local = isLocalAddress(address);

  const files = <FilesSection playground={playground} primary={local} />;
  return (
    <Dialog title="Share" onClose={onClose}>
      {local && files}
      {local && hasLinks && (
        <Callout tone="warn">
          Links made here point at localhost, so they open only on this computer. Send the page instead, or set
          DEFERLAB_PUBLIC_URL to your team&apos;s Deferlab or static site.
        </Callout>
      )}
      {hasLinks && <LinkSection address={address} fragment={fragment} primary={!local} />}
      {offers.server && <ShortLinkSection playground={playground} fragment={linkFragment} />}
      {hasLinks && (linkFragment?.length ?? 0) <= MAX_LINK_LENGTH && (
        <EmbedSection address={isEmbeddable ? address : undefined} fragment={linkFragment} />
      )}
      {!local && <hr />}
      {!local && files}
      <section aria-label="What you give away" className="flex flex-col gap-2 rounded-lg bg-sunken p-3">
        <h3 className="font-medium">What you give away</h3>
        <div className="flex flex-wrap gap-x-5">
          <Checkbox
            checked={choices.noTurns}
            // A saved query may have been taken from a turn.
            onChange={(noTurns) => setChoices({ ...choices, noTurns, noQueries: noTurns })}
          >
            Leave the turns out
          </Checkbox>
          {hasOthers && (
            <Checkbox checked={choices.noOthers} onChange={(noOthers) => setChoices({ ...choices, noOthers })}>
              Only the current branch
            </Checkbox>
          )}
          {source.queries.length > 0 && (
            <Checkbox checked={choices.noQueries} onChange={(noQueries) => setChoices({ ...choices, noQueries })}>
              Leave the saved queries out
            </Checkbox>
          )}
          <Checkbox checked={choices.present} onChange={(present) => setChoices({ ...choices, present })}>
            Open in Present
          </Checkbox>
        </div>
        {summary && !choices.noTurns && (omittedLabel || choices.includeReplaced) && (
          <div>
            <Checkbox
              checked={choices.includeReplaced ?? false}
              onChange={(includeReplaced) => setChoices({ ...choices, includeReplaced })}
            >
              Include text that an edit replaced
            </Checkbox>
            {omittedLabel && (
              <p className="text-sm text-muted">
                Your edit leaves out {omittedLabel}. An earlier turn that the current branch needs is rebuilt from your
                edited request, with estimated token counts.
              </p>
            )}
          </div>
        )}
        {summary && (
          <div aria-busy={!shared} className="flex flex-col gap-2 aria-busy:opacity-60">
            <ContentsList contents={summary.contents} />
            <p className="text-sm text-muted">
              {summary.maskedCount > 0
                ? `${formatPlural(summary.maskedCount, "secret is", "secrets are")} masked.`
                : "No secret was recognized."}{" "}
              Deferlab masks tokens, private keys and passwords in common formats, and can miss others. Your endpoint
              keys and access token are not stored in a playground.
            </p>
          </div>
        )}
      </section>
      <NextStage
        stage="decide"
        summary="Your readers may ask what deferring would save. Decide answers on one page that you can send too."
        href="/decide"
        onClick={onClose}
      >
        Open Decide
      </NextStage>
    </Dialog>
  );
}
