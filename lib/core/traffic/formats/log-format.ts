import type { LogFile } from "@/lib/core/traffic/log-file";
import type { LoggedExchange } from "@/lib/core/traffic/logged-exchange";
import type { Omission } from "@/lib/core/traffic/omissions";
import type { RecordedExchange } from "@/lib/core/traffic/recording-format";
import type { Transcript, TranscriptSanitizer } from "@/lib/core/traffic/transcripts/transcript";

/** Receives what a format reads. Everything in a file is either added or reported. */
export interface LogSink {
  /** Adds a logged HTTP call if it is a readable model request, and otherwise reports it as skipped at `location`. */
  addCall(call: LoggedExchange, location: string): void;
  /** Removes secrets from `logged` and interns its chunks, without adding it. */
  convertExchange(logged: LoggedExchange): RecordedExchange;
  addExchange(exchange: RecordedExchange): void;
  sanitizer: TranscriptSanitizer;
  addTranscript(transcript: Transcript): void;
  reportOmission(omission: Omission): void;
}

/** A format that is recognized by a file's content, and read one file at a time. */
export interface LogFormat {
  /** `start` is the beginning of the file's text. */
  matches(start: string): boolean;
  /** Throws if the rest of the file cannot be read. */
  read(chunks: AsyncIterable<string>, sink: LogSink): Promise<void>;
}

/** A format that is recognized by file names, and whose files refer to each other. */
export interface DirectoryFormat {
  matches(fileName: string): boolean;
  /** `files` are in the order of their modification. */
  read(files: readonly LogFile[], sink: LogSink): Promise<void>;
}
