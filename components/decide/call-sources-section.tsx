import type { ReactNode } from "react";
import { Checkbox } from "@/components/ui/field";
import { FileButton } from "@/components/ui/file-button";
import { notifyError } from "@/lib/browser/notifications/toast-store";
import { CALL_SOURCES, type CallSource } from "@/lib/core/cost/cost-settings";
import { formatCount, formatPlural } from "@/lib/core/util/numbers";
import { CALL_SOURCE_LABELS, type CallFrequencies } from "@/lib/features/decide/call-frequencies";
import { changeCostSettings, useCostSettings } from "@/lib/features/decide/cost-settings-store";
import { readCountFile } from "@/lib/features/decide/decide-store";
import { Section } from "./decision-view";

async function importCounts([file]: File[]): Promise<void> {
  if (!file) return;
  const parsed = await readCountFile(file);
  if (!parsed.ok) return notifyError(`${file.name} was not read. ${parsed.error}`);
  changeCostSettings({ callCounts: parsed.value }, `Read the counts of ${formatPlural(parsed.value.length, "tool")}.`);
}

export function CallSourcesSection({ callFrequencies }: { callFrequencies?: CallFrequencies }): ReactNode {
  const { callSources = [], callCounts } = useCostSettings();
  function toggleSource(source: CallSource, on: boolean): void {
    const selectedSources = CALL_SOURCES.filter((each) => (each === source ? on : callSources.includes(each)));
    changeCostSettings({ callSources: selectedSources.length > 0 ? selectedSources : undefined });
  }
  const unknownTools = new Set(callFrequencies?.unknown);
  const matchedToolCount = (callFrequencies && callCounts?.filter(({ tool }) => !unknownTools.has(tool)).length) ?? 0;
  return (
    <Section
      title="Call frequencies"
      note="The tools that are called most stay up front. A CSV has the columns tool and count."
    >
      <div className="flex flex-wrap items-center gap-x-4 gap-y-1 text-sm">
        {CALL_SOURCES.map((source) => (
          <Checkbox key={source} checked={callSources.includes(source)} onChange={(on) => toggleSource(source, on)}>
            <span className="first-letter:uppercase">{CALL_SOURCE_LABELS[source]}</span>
          </Checkbox>
        ))}
        {callCounts ? (
          <Checkbox checked onChange={() => changeCostSettings({ callCounts: undefined }, "Counts removed.")}>
            Counts of {formatPlural(callCounts.length, "tool")}, {formatCount(matchedToolCount)} in this catalog
          </Checkbox>
        ) : (
          <FileButton onFiles={(files) => importCounts(files).catch(notifyError)}>Open a CSV of call counts</FileButton>
        )}
      </div>
      {!callFrequencies && (callSources.length > 0 || callCounts) && (
        <p className="text-sm">None of the tools in those sources is in this catalog.</p>
      )}
    </Section>
  );
}
