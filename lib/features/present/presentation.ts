import type { Segment, SegmentTokens, Source } from "@/lib/core/prompt/segments";
import type { Sentence } from "@/lib/core/util/sentence";
import type { Headline } from "@/lib/features/decide/headline";

// The model of a run that Present, the report and the Markdown export render. Its size does not depend on the
// catalog's.

/** The tools of one server that are outside the prompt, as many as fit in the diagram. */
export interface ToolGroup {
  label: string;
  tools: string[];
  more: number;
  columns: number;
}

/** One segment of the prompt. */
export interface DiagramRow {
  segment: Segment;
  tokens: number;
  tools: string[];
  more: number;
  lines: string[];
}

/** The tools that a slide is about. A "stuck" one was requested but did not become callable. */
export interface Focus {
  kind: "found" | "loaded" | "called" | "stuck";
  tools: string[];
}

export interface Diagram {
  rows: DiagramRow[];
  /** Whether the prompt also contains the tool groups, because no tool is excluded from it. */
  enclosed: boolean;
  /** The tools that have moved from their groups into the prompt. */
  movedTools: string[];
  /** Totals for all the tools that the groups represent, drawn or not. */
  groupTotals: { tools: number; tokens: number };
  focus?: Focus;
}

export interface SlideTokenCount {
  label: string;
  /** The request's model, where the run has more than one. */
  model?: string;
  prompt: number;
  source: Source;
  segments: SegmentTokens;
  /** What the endpoint counted beyond the segments. */
  remainder: number;
  cached?: number;
  /** An estimate of the same conversation with every tool up front; absent where that is what the slide shows. */
  everyTool?: number;
}

export interface JsonExcerpt {
  caption: string;
  lines: { text: string; marked: boolean }[];
}

export interface Slide {
  title: string;
  sentence: Sentence;
  /** Whether the slide shows a failure or another problem. */
  isProblem?: boolean;
  /** The turn index of the request that the slide describes. */
  step?: number;
  diagram: Diagram;
  excerpt: JsonExcerpt;
  /** Absent for a request that is not JSON. */
  count?: SlideTokenCount;
}

/** One row of the totals. The every-tool side is absent where the run supports no comparison. */
export interface SummaryRow {
  label: string;
  run: { value: number; text: string };
  everyTool?: { value: number; text: string };
  change?: { text: string; saves: boolean | undefined };
}

export interface PresentationSummary {
  headline: Headline;
  rows: SummaryRow[];
  /** Where each figure comes from. */
  sources: Sentence;
}

export interface Presentation {
  model: string;
  surface: string;
  /** The source of the replies, such as the simulator or a live endpoint. */
  origin: string;
  /** The user's first message. */
  userPrompt?: string;
  toolGroups: ToolGroup[];
  slides: Slide[];
  /** The token count that a full-width bar represents. */
  scale: number;
  summary: PresentationSummary;
  /** Whether the branch ends in a request that has not been sent. */
  unsent: boolean;
}
