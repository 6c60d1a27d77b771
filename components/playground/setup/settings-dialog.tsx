import { useState, type ReactNode } from "react";
import { NumberField } from "@/components/decide/number-field";
import { Button } from "@/components/ui/button";
import { Dialog } from "@/components/ui/dialog";
import { SelectField, TextAreaField, TextField } from "@/components/ui/field";
import { useRun } from "@/lib/browser/persistence/playground-store";
import { describeTextError, parseJson } from "@/lib/core/json/parse-json";
import { isObject } from "@/lib/core/json/value";
import { EFFORTS, type Setup } from "@/lib/core/run/setup";
import { changeSetup } from "@/lib/features/playground/run/setup-actions";
import { IndexPicker } from "./index-picker";
import { SearchSettingsFields } from "./search-settings";

const MAX_OUTPUT_CAP = 10_000_000;
const STREAMING_LABELS: Record<Setup["stream"], string> = { auto: "Live endpoints only", on: "Always", off: "Never" };

function getSchemaError(text: string): string | undefined {
  const parsed = parseJson(text);
  if (!parsed.ok) return `${describeTextError(parsed.error)}. The last valid schema is in use.`;
  return isObject(parsed.value) ? undefined : "A schema is a JSON object. The last valid one is in use.";
}

function SearchToolFields(): ReactNode {
  const searchTool = useRun(({ setup }) => setup.searchTool);
  const [schema, setSchema] = useState(searchTool.parameters);
  const changeSearchTool = (changes: Partial<Setup["searchTool"]>): unknown =>
    changeSetup({ searchTool: { ...searchTool, ...changes } });
  return (
    <>
      <div className="grid gap-4 sm:grid-cols-[1fr_2fr]">
        <TextField
          label="Search tool name"
          hint="On Responses it is always tool_search."
          className="font-mono text-sm"
          value={searchTool.name}
          onChange={(value) => changeSearchTool({ name: value })}
        />
        <TextAreaField
          label="Search tool description"
          className="field-sizing-content"
          value={searchTool.description}
          onChange={(value) => changeSearchTool({ description: value })}
        />
      </div>
      <TextAreaField
        label="Search tool schema"
        error={getSchemaError(schema)}
        spellCheck={false}
        className="field-sizing-content max-h-48 font-mono text-sm"
        value={schema}
        onChange={(value) => {
          setSchema(value);
          if (!getSchemaError(value)) changeSearchTool({ parameters: value });
        }}
      />
    </>
  );
}

function OutputFields(): ReactNode {
  const { outputCap, effort, stream } = useRun(({ setup }) => setup);
  return (
    <div className="grid gap-4 sm:grid-cols-3">
      <NumberField
        large
        integer
        label="Output cap"
        hint="The maximum tokens of a reply, including reasoning."
        min={1}
        max={MAX_OUTPUT_CAP}
        value={outputCap}
        onChange={(cap) => void changeSetup({ outputCap: cap })}
      />
      <SelectField
        label="Reasoning effort"
        value={effort}
        onChange={(value) => changeSetup({ effort: value as Setup["effort"] })}
      >
        {EFFORTS.map((level) => (
          <option key={level} value={level}>
            {level === "default" ? "The model’s default" : level}
          </option>
        ))}
      </SelectField>
      <SelectField
        label="Streaming"
        value={stream}
        onChange={(value) => changeSetup({ stream: value as Setup["stream"] })}
      >
        {Object.entries(STREAMING_LABELS).map(([value, label]) => (
          <option key={value} value={value}>
            {label}
          </option>
        ))}
      </SelectField>
    </div>
  );
}

export default function SettingsDialog({ onClose }: { onClose(): void }): ReactNode {
  const system = useRun(({ setup }) => setup.system);
  const footer = (
    <>
      <p className="mr-auto text-sm text-muted">
        Once a request has been sent, changing these starts a new run. The old run is kept.
      </p>
      <Button look="primary" onClick={onClose}>
        Done
      </Button>
    </>
  );
  return (
    <Dialog title="Settings" onClose={onClose} footer={footer}>
      <TextAreaField
        label="System prompt"
        data-autofocus
        className="field-sizing-content max-h-56 min-h-16"
        value={system}
        onChange={(value) => changeSetup({ system: value })}
      />
      <IndexPicker />
      <SearchSettingsFields />
      <hr />
      <OutputFields />
      <hr />
      <SearchToolFields />
    </Dialog>
  );
}
