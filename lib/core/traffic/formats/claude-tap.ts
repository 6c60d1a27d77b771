import { describeTextError, parseJson } from "@/lib/core/json/parse-json";
import { asArray, asObject, asString, getValueAtPath, type JsonValue } from "@/lib/core/json/value";
import { readFullText } from "@/lib/core/traffic/log-file";
import { formatCount } from "@/lib/core/util/numbers";
import { readLogEntry } from "./log-entry";
import type { LogFormat } from "./log-format";

const EXPORT_MARKER = "__claude_tap_compact_trace__";
const RECORD_MARKER = "__claude_tap_compact_record__";
const BLOB_MARKER = "__claude_tap_blob_ref__";

/** claude-tap's default export, `.ctap.json`: its log entries, with large values moved to a table of blobs. */
export const claudeTapFormat: LogFormat = {
  matches: (start) => new RegExp(`^\\s*\\{\\s*"${EXPORT_MARKER}"`).test(start),
  async read(chunks, sink) {
    const parsed = parseJson((await readFullText(chunks)).replace(/```\s*$/, ""));
    if (!parsed.ok) throw new Error(`${describeTextError(parsed.error)}.`);
    const version = getValueAtPath(parsed.value, [EXPORT_MARKER, "version"]);
    if (version !== 1) throw new Error(`It is a claude-tap export of version ${String(version)}; expected version 1.`);

    for (const [index, record] of asArray(asObject(parsed.value)?.records).entries()) {
      let isBlobMissing = false;
      const entry = asObject(record)?.[RECORD_MARKER] ? asObject(record)?.record : record;
      const text = JSON.stringify(entry ?? null, (_, value: JsonValue) => {
        const hash = asString(getValueAtPath(value, [BLOB_MARKER, "hash"]));
        const payload = hash === undefined ? value : getValueAtPath(parsed.value, ["blobs", hash, "payload"]);
        isBlobMissing ||= payload === undefined;
        return payload;
      });
      const call = isBlobMissing ? undefined : readLogEntry(JSON.parse(text) as JsonValue, text);
      const location = `record ${formatCount(index + 1)}`;
      if (call) sink.addCall(call, location);
      else sink.reportOmission({ kind: "missing-body", count: 1, location, incomplete: true });
    }
  },
};
