import type { CSSProperties, ReactNode } from "react";
import { SEGMENT_COLORS, SEGMENT_LABELS } from "@/lib/core/prompt/segments";
import type { DiagramRow, Focus, Diagram, ToolGroup } from "@/lib/features/present/presentation";
import { formatCount, formatPlural } from "@/lib/core/util/numbers";
import "./diagram.css";

type TileState = Focus["kind"] | "moved" | "more";

/** With more rows than this, tool names do not fit on a phone. */
const MAX_LABELED_ROWS = 3;

const toCssVariables = (values: Record<`--${string}`, string | number>): CSSProperties => values as CSSProperties;
const getTileState = (name: string, focus?: Focus): TileState | undefined =>
  focus?.tools.includes(name) ? focus.kind : undefined;

function Tile({ text, state }: { text: string; state?: TileState }): ReactNode {
  const tool = state === "moved" || state === "more" ? undefined : text;
  return (
    <li className="tile" data-state={state} data-tool={tool} title={tool}>
      <span>{text}</span>
    </li>
  );
}

function SegmentRow({ row, share, focus }: { row: DiagramRow; share: number; focus?: Focus }): ReactNode {
  const { segment, tokens, tools, more, lines } = row;
  return (
    <div
      className="segment-row"
      data-segment={segment}
      style={{ flexGrow: share, ...toCssVariables({ "--segment-color": SEGMENT_COLORS[segment] }) }}
    >
      <h4>
        {SEGMENT_LABELS[segment]} <span>{formatCount(tokens)}</span>
      </h4>
      <div>
        {lines.map((line, index) => (
          <p key={index}>{line}</p>
        ))}
        {tools.length > 0 && (
          <ul className="contents">
            {tools.map((name, index) => (
              <Tile key={index} text={name} state={getTileState(name, focus)} />
            ))}
            {more > 0 && <Tile text={`+ ${formatCount(more)} more`} state="more" />}
          </ul>
        )}
      </div>
    </div>
  );
}

function ToolGroups({ groups, diagram: { movedTools, focus } }: { groups: ToolGroup[]; diagram: Diagram }): ReactNode {
  const rowCount = Math.max(
    1,
    ...groups.map(({ tools, more, columns }) => Math.ceil((tools.length + Math.sign(more)) / columns)),
  );
  return (
    <div
      className="tool-groups"
      data-unlabeled={rowCount > MAX_LABELED_ROWS || undefined}
      style={toCssVariables({ "--rows": rowCount })}
    >
      {groups.map(({ label, tools, more, columns }, index) => (
        <div key={index} className="tool-group" style={toCssVariables({ "--columns": columns })}>
          {(label || groups.length > 1) && <h4>{label || "No server"}</h4>}
          <ul>
            {tools.map((name) => (
              <Tile key={name} text={name} state={movedTools.includes(name) ? "moved" : getTileState(name, focus)} />
            ))}
            {more > 0 && <Tile text={`+ ${formatCount(more)} more`} state="more" />}
          </ul>
        </div>
      ))}
    </div>
  );
}

/**
 * The prompt, with the deferred schemas outside it. If no schema is excluded (`enclosed`), the frame surrounds them
 * too.
 */
export function PromptDiagram({ diagram, groups }: { diagram: Diagram; groups: ToolGroup[] }): ReactNode {
  const { rows, enclosed, groupTotals: deferred, focus } = diagram;
  const total = rows.reduce((sum, { tokens }) => sum + tokens, enclosed ? deferred.tokens : 0);
  const size = `${formatPlural(deferred.tools, "tool schema")}, ${formatPlural(deferred.tokens, "token")}`;
  return (
    <div className="diagram" data-enclosed={enclosed || undefined}>
      <div className="diagram-frame" />
      <section>
        <h3>
          <b>The prompt</b> what the model reads, in tokens
        </h3>
        {rows.map((row) => (
          <SegmentRow key={row.segment} row={row} share={row.tokens / total} focus={focus} />
        ))}
      </section>
      <section>
        <h3>
          <b>{enclosed ? "Also in the prompt" : "Not in the prompt"}</b> {size}
          {!enclosed && deferred.tools > 0 && <span className="max-md:hidden">, which the model does not read</span>}
        </h3>
        <ToolGroups groups={groups} diagram={diagram} />
      </section>
    </div>
  );
}
