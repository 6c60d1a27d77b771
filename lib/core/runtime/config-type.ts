// This file imports nothing, because the build copies it into the runtime's declaration file.

/** The contents of deferlab.config.json. */
export interface DeferralConfig {
  $schema?: string;
  surface: "chat" | "messages" | "responses";
  /** "native" by default. */
  method?: "native" | "hosted" | "growing-list" | "dispatcher";
  /** The names of the tools that are not deferred. */
  upFront?: readonly string[];
  /** What the system prompt lists of the deferred tools. "auto", the default, is the fullest level within the budget. */
  toolIndex?: "auto" | "descriptions" | "names" | "servers" | "none";
  search?: {
    /** "deferlab" by default. */
    strategy?: "deferlab" | "hybrid" | "bm25" | "regex" | "substring";
    /** The most tools that one search loads, unless the query names more; 5 by default. */
    limit?: number;
  };
  /** Overrides parts of the search tool's definition. */
  searchTool?: { name?: string; description?: string; parameters?: object };
  /** Example requests, by tool name. Only the search reads them. */
  hints?: Record<string, readonly string[]>;
  /** The names of each server's tools, for the search and the "servers" index. "*" is every other tool. */
  servers?: Record<string, readonly string[]>;
}
