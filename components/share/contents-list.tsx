import { useState, type ReactNode } from "react";
import { ShowMore } from "@/components/ui/show-more";
import type { ContentSection } from "@/lib/features/share/list-contents";

/** A long run has thousands of texts, so the rest are rendered on request. */
const INITIAL_TEXT_COUNT = 30;

function Texts({ label, texts }: ContentSection): ReactNode {
  return (
    <div
      role="group"
      aria-label={label}
      tabIndex={0}
      className="mt-1 mb-1.5 max-h-28 divide-y divide-edge overflow-y-auto rounded-md border border-edge bg-surface px-2"
    >
      <ShowMore items={texts} first={INITIAL_TEXT_COUNT}>
        {(text, index) => (
          <p key={index} className="py-1 whitespace-pre-wrap">
            {text}
          </p>
        )}
      </ShowMore>
    </div>
  );
}

function ContentGroup(content: ContentSection): ReactNode {
  const [open, setOpen] = useState(content.open ?? false);
  if (content.texts.length === 0) return <p className="py-0.5 pl-[1.06em]">{content.label}</p>;
  return (
    <details open={open} onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary className="min-h-6 py-0.5">{content.label}</summary>
      {open && <Texts {...content} />}
    </details>
  );
}

/** Lists each category of content that will be shared, with its exact texts. */
export function ContentsList({ contents }: { contents: ContentSection[] }): ReactNode {
  return (
    <ul className="text-sm wrap-anywhere">
      {contents.map((content) => (
        <li key={content.label}>
          <ContentGroup {...content} />
        </li>
      ))}
    </ul>
  );
}
