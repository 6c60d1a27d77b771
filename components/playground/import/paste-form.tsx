import type { ReactNode } from "react";
import { Chip, FileButton } from "@/components/ui/file-button";
import { TextAreaField } from "@/components/ui/field";
import { useLongPaste } from "@/components/ui/use-long-paste";
import { formatBytes, formatPlural } from "@/lib/core/util/numbers";
import { openImport, setImportFiles } from "@/lib/features/share/import-store";

const MAX_VISIBLE_FILES = 12;

export interface PastedCatalogText {
  text: string;
  /** Too long to show, so the textarea is empty. */
  hidden?: boolean;
}

interface PasteFormProps {
  pasted: PastedCatalogText;
  files: File[];
  onChange(pasted: PastedCatalogText): void;
}

export function PasteForm({ pasted, files, onChange }: PasteFormProps): ReactNode {
  const textareaRef = useLongPaste((text) => onChange({ text, hidden: true }));
  return (
    <>
      <TextAreaField
        label="Tool catalog"
        hint="Paste a list of tools, a tools/list reply, a request, a curl command or an OpenAPI 3 description. JSON, YAML, Python and JavaScript all work. The text is parsed in your browser."
        ref={textareaRef}
        data-autofocus
        spellCheck={false}
        autoCapitalize="off"
        wrap="off"
        rows={8}
        className="font-mono text-sm"
        placeholder={
          pasted.hidden
            ? `${pasted.text.slice(0, 600).split("\n", 5).join("\n")}\n…\nToo long to show here. Paste or type to replace it.`
            : '[{ "name": "get_weather", "description": "…", "inputSchema": { … } }]'
        }
        value={pasted.hidden ? "" : pasted.text}
        onChange={(value) => onChange({ text: value })}
      />
      <div className="flex flex-wrap items-center gap-2">
        <FileButton onFiles={openImport}>Choose files</FileButton>
        {files.length === 0 && !pasted.hidden ? (
          <span className="text-sm text-muted">
            or drop them anywhere. Each file&apos;s tools are grouped under its name.
          </span>
        ) : (
          <ul aria-label="To import" className="flex min-w-0 flex-wrap items-center gap-2">
            {pasted.hidden && (
              <Chip
                label={`Pasted text, ${formatPlural(pasted.text.length, "character")}`}
                onRemove={() => onChange({ text: "" })}
              />
            )}
            {files.slice(0, MAX_VISIBLE_FILES).map((file, index) => (
              <Chip
                key={index}
                label={`${file.name}, ${formatBytes(file.size)}`}
                onRemove={() => setImportFiles(files.toSpliced(index, 1))}
              />
            ))}
            {files.length > MAX_VISIBLE_FILES && (
              <Chip
                label={formatPlural(files.length - MAX_VISIBLE_FILES, "more file")}
                onRemove={() => setImportFiles(files.slice(0, MAX_VISIBLE_FILES))}
              />
            )}
          </ul>
        )}
      </div>
    </>
  );
}
