import { formatPlural } from "@/lib/core/util/numbers";

/** For each kind: the noun that is counted, and what happened to it. */
const OMISSION_KINDS = {
  "damaged-line": ["line", "could not be read"],
  "non-request-line": ["line", "without a request skipped"],
  "unknown-row": ["transcript row", "of an unknown type skipped"],
  "unreadable-file": ["file", "could not be read completely"],
  "non-request-file": ["file", "without a request skipped"],
  "other-call": ["call", "to something other than a model API skipped"],
  "unread-call": ["model call", "in an unsupported format skipped"],
  "missing-body": ["request", "saved without a body"],
  "unpaired-response": ["response", "could not be matched to a request"],
  "lost-exchange": ["exchange", "not recorded"],
} as const;

export type OmissionKind = keyof typeof OMISSION_KINDS;

/** Input of one kind that a traffic reader skipped, or that the recorder lost. */
export interface Omission {
  kind: OmissionKind;
  /** Absent if unknown, as when a recording stopped before its agent did. */
  count?: number;
  /** The file name. Absent for a live recording. */
  file?: string;
  /** The first occurrence, such as "line 12", "entry 3" or "POST /v1/embeddings". */
  location?: string;
  /** The cause, as a complete sentence. */
  reason?: string;
  /** Whether model traffic is missing. If so, no report may say "No problems", and `check` exits 2. */
  incomplete: boolean;
}

/** Appends `omission` to `omissions`, or adds its count to an entry that differs only in `location`. */
export function addOmission(omissions: Omission[], omission: Omission): void {
  const existing = omissions.find((each) =>
    (["kind", "file", "reason", "incomplete"] as const).every((key) => each[key] === omission[key]),
  );
  if (!existing) omissions.push({ ...omission });
  else existing.count = existing.count && omission.count && existing.count + omission.count;
}

export const isIncomplete = (omissions: readonly Omission[]): boolean => omissions.some((each) => each.incomplete);

/** For example: "agent.jsonl: 2 lines could not be read (first: line 12)." */
export function describeOmission({ kind, count, file, location, reason }: Omission): string {
  const [noun, outcome] = OMISSION_KINDS[kind];
  const subject = count === undefined ? `Some ${noun}s` : formatPlural(count, noun);
  const where = location ? ` (${count === 1 ? "" : "first: "}${location})` : "";
  return `${file ? `${file}: ` : ""}${subject} ${outcome}${where}.${reason ? ` ${reason}` : ""}`;
}
