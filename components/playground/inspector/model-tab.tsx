import { useCallback, useState, type ReactNode } from "react";
import { Badge } from "@/components/ui/badge";
import { Button } from "@/components/ui/button";
import { Empty } from "@/components/ui/pane";
import { SEGMENT_COLORS, SEGMENT_LABELS, SOURCE_LABELS } from "@/lib/core/prompt/segments";
import { ShowMore } from "@/components/ui/show-more";
import { useJob } from "@/components/ui/use-job";
import { describeUncounted } from "@/lib/core/prompt/uncounted";
import type { StepTokens, StepView } from "@/lib/core/run/run-view";
import { formatCount, formatPlural, sumValues } from "@/lib/core/util/numbers";
import { loadModelView, useInspected } from "@/lib/features/playground/inspector/inspector-store";
import type { BlockView } from "@/lib/features/playground/inspector/model-view";
import { BytesAndTokens } from "./bytes-and-tokens";
import { PromptBlock } from "./prompt-block";

const INITIAL_BLOCK_COUNT = 40;
const PAGE_SIZE = 200;

/** Groups consecutive `blocks` that belong to the same segment. */
function groupBySegment(blocks: BlockView[]): [BlockView, ...BlockView[]][] {
  const groups: [BlockView, ...BlockView[]][] = [];
  for (const block of blocks) {
    const last = groups.at(-1);
    if (last?.[0].segment === block.segment) last.push(block);
    else groups.push([block]);
  }
  return groups;
}

function getCacheSummary({ tokens }: StepView): { cached: number; note?: string } {
  if (!tokens) return { cached: 0 };
  const { cached, cacheReported, reusable, source } = tokens;
  if (!cacheReported) {
    return {
      cached: reusable / tokens.scale,
      note: `A warm cache could serve ${reusable > 0 ? `about the first ${formatPlural(reusable, "token")}` : "none of it"}.`,
    };
  }
  return {
    cached: cached / tokens.scale,
    note: `${cached > 0 ? `The first ${formatPlural(cached, "token")}` : "Nothing"} came from the cache (${source}).`,
  };
}

/** The rows that reconcile the estimate with the total that the endpoint reported. */
function EstimateReconciliation({ tokens }: { tokens: StepTokens }): ReactNode {
  const { prompt, source, scale, remainder, severalPasses, uncounted } = tokens;
  const estimate = sumValues(Object.values(tokens.estimated));
  if (prompt === estimate) return undefined;
  const remainderLabel = uncounted.length > 0 ? "Content that Deferlab cannot count" : "Not explained by the request";
  const rows = [
    ["Estimated above", estimate],
    [`The endpoint counts ${scale.toFixed(2)} times as many`, prompt - remainder - estimate],
    [severalPasses ? "Extra model passes within this reply" : remainderLabel, remainder],
  ] as const;
  return (
    <BlockGroup title={`${SOURCE_LABELS[source]} total`} color="var(--color-edge)" figure={formatCount(prompt)}>
      {rows.map(
        ([label, count], index) =>
          count !== 0 && (
            <div key={label} className="flex justify-between gap-2 text-muted">
              {label} <span>{(index > 0 && count > 0 ? "+" : "") + formatCount(count)}</span>
            </div>
          ),
      )}
    </BlockGroup>
  );
}

function BlockGroup({
  title,
  color,
  figure,
  children,
}: Record<"title" | "color" | "figure", string> & { children: ReactNode }): ReactNode {
  return (
    <div
      role="group"
      aria-label={title}
      className="flex flex-col border-l-[3px] pl-2.5"
      style={{ borderLeftColor: color }}
    >
      <h3 className="flex justify-between gap-2 font-semibold">
        {title} <span>{figure}</span>
      </h3>
      {children}
    </div>
  );
}

export default function ModelTab({ turnIndex, step }: { turnIndex: number; step: StepView }): ReactNode {
  const inspected = useInspected(turnIndex);
  const { value: view, fresh } = useJob(useCallback(() => loadModelView(inspected), [inspected]));
  const [recentCount, setRecentCount] = useState(INITIAL_BLOCK_COUNT);
  if (!view) return <Empty>{fresh ? "The request is not valid JSON. Fix it in the Request tab." : "Counting…"}</Empty>;
  const { cached, note } = getCacheSummary(step);
  const { unloaded: excluded } = view;
  const [firstBlock, ...blocks] = view.blocks;
  const renderBlock = (block: BlockView): ReactNode => (
    <PromptBlock key={block.index} {...{ block, inspected, cached }} estimated={step.tokens?.cached === undefined} />
  );
  const renderGroups = (visibleBlocks: BlockView[]): ReactNode =>
    groupBySegment(visibleBlocks).map((group) => {
      const [{ index, segment }] = group;
      const figure = formatCount(sumValues(group.map(({ tokens }) => tokens)));
      const title =
        SEGMENT_LABELS[segment] + (segment === "loaded" && view.notCallable ? ", but not callable on this model" : "");
      return (
        <BlockGroup key={index} title={title} color={SEGMENT_COLORS[segment]} figure={figure}>
          <ShowMore items={group} first={segment === "upFront" ? 8 : recentCount}>
            {renderBlock}
          </ShowMore>
        </BlockGroup>
      );
    });
  // A long conversation shows only its last `recentCount` blocks, below the blocks that precede the conversation.
  const firstConversationIndex = blocks.findIndex(({ segment }) => segment === "conversation");
  const conversationStart = firstConversationIndex < 0 ? blocks.length : firstConversationIndex;
  const hiddenBlocks = blocks.slice(conversationStart, -recentCount);

  return (
    <div
      tabIndex={0}
      className="flex min-h-0 flex-col gap-2.5 overflow-y-auto px-3.5 py-2.5 text-sm tabular-nums -outline-offset-2"
    >
      <BytesAndTokens view={view} />
      <p className="border-t pt-2.5 text-muted">
        <Badge tone="warn">Reconstruction</Badge> The prompt in order, as far as this model&apos;s template is known.{" "}
        {describeUncounted(step.tokens?.uncounted)} {note}
      </p>
      {firstBlock && <div className="pl-[13px] text-muted">{renderBlock(firstBlock)}</div>}
      {renderGroups(blocks.slice(0, conversationStart))}
      {hiddenBlocks.length > 0 && (
        <Button small look="quiet" className="w-fit shrink-0" onClick={() => setRecentCount(recentCount + PAGE_SIZE)}>
          Show more of {formatPlural(hiddenBlocks.length, "earlier block")} (
          {formatPlural(sumValues(hiddenBlocks.map(({ tokens }) => tokens)), "token")})
        </Button>
      )}
      {renderGroups(blocks.slice(conversationStart + hiddenBlocks.length))}
      {step.tokens && <EstimateReconciliation tokens={step.tokens} />}
      {excluded.tools.length > 0 && (
        <BlockGroup
          title={`Not in the prompt: ${formatPlural(excluded.tools.length, "tool")}`}
          color="var(--color-every-tool)"
          figure={`${formatCount(excluded.tokens)} not counted`}
        >
          <ShowMore items={excluded.tools} first={5}>
            {({ name, tokens }, index) => (
              <div key={index} className="flex justify-between gap-2 text-muted">
                <code className="truncate">{name}</code> {formatCount(tokens)}
              </div>
            )}
          </ShowMore>
        </BlockGroup>
      )}
    </div>
  );
}
