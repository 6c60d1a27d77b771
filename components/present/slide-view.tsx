import type { ReactNode } from "react";
import { SEGMENT_COLORS, SEGMENTS } from "@/lib/core/prompt/segments";
import { formatCount } from "@/lib/core/util/numbers";
import type { SlideTokenCount, JsonExcerpt, Presentation, Slide } from "@/lib/features/present/presentation";
import type { Phrase } from "@/lib/core/util/sentence";
import { PromptDiagram } from "./prompt-diagram";

import "./slide.css";

function renderPhrase({ kind, text }: Phrase, index: number): ReactNode {
  if (kind === "plain" || kind === "message") return text;
  return kind === "name" ? <code key={index}>{text}</code> : <q key={index}>{text}</q>;
}

function CountView({ count, scale }: { count: SlideTokenCount; scale: number }): ReactNode {
  const { label, model, prompt, source, segments, remainder, cached, everyTool } = count;
  const toPercentWidth = (tokens: number): string => `${(tokens / scale) * 100}%`;
  const notes = [
    cached ? `${formatCount(cached)} from the cache` : "",
    remainder === 0
      ? ""
      : `${formatCount(Math.abs(remainder))} ${remainder > 0 ? "more" : "fewer"} than the diagram's estimate`,
  ];
  return (
    <div className="slide-count">
      <p className="slide-caption">{model === undefined ? label : `${label} · ${model}`}</p>
      <p>
        <strong>{formatCount(prompt)}</strong> prompt tokens
      </p>
      <div className="slide-bar" style={{ width: toPercentWidth(prompt) }}>
        {SEGMENTS.map((segment) => (
          <div key={segment} style={{ flexGrow: segments[segment], background: SEGMENT_COLORS[segment] }} />
        ))}
        <div className="bg-edge" style={{ flexGrow: Math.max(remainder, 0) }} />
      </div>
      <p className="slide-caption first-letter:uppercase">{[source, ...notes].filter(Boolean).join(", ")}</p>
      {everyTool !== undefined && (
        <>
          <div className="slide-bar" data-every-tool style={{ width: toPercentWidth(everyTool) }} />
          <p className="slide-caption">
            <b className="text-ink">{formatCount(everyTool)}</b> with every tool sent, estimated
          </p>
        </>
      )}
    </div>
  );
}

function ExcerptView({ excerpt: { caption, lines } }: { excerpt: JsonExcerpt }): ReactNode {
  return (
    <figure className="slide-excerpt col-start-[-2]">
      <figcaption className="slide-caption">{caption}</figcaption>
      <pre tabIndex={0}>
        {lines.map(({ text, marked }, index) =>
          marked ? <mark key={index}>{text}</mark> : <span key={index}>{text}</span>,
        )}
      </pre>
    </figure>
  );
}

/** Stateless, so that the report can render it too. */
export function SlideView({ slide, presentation }: { slide: Slide; presentation: Presentation }): ReactNode {
  const { title, sentence, isProblem, diagram, excerpt, count } = slide;
  return (
    <div className="slide">
      <div className="slide-text" data-problem={isProblem || undefined} aria-live="polite" aria-atomic>
        <h2>{title}</h2>
        <p>{sentence.map(renderPhrase)}</p>
      </div>
      <PromptDiagram diagram={diagram} groups={presentation.toolGroups} />
      <div className="slide-details">
        {count && <CountView count={count} scale={presentation.scale} />}
        <ExcerptView excerpt={excerpt} />
      </div>
    </div>
  );
}
