import { explainHostReply } from "./endpoints";

/** The reply of `GET /api/embeddings`. */
export interface EmbeddingModelStatus {
  name: string;
  /** The host that the server would download from. */
  host: string;
  /** 0 if the model is cached, or the operator has named a directory. */
  downloadBytes: number;
}

export function describeModelDownload({ name, host, downloadBytes }: EmbeddingModelStatus): string {
  return `${name} (${Math.ceil(downloadBytes / 1e6)} MB) from ${host}`;
}

/** Calls `/api/embeddings`, and rejects with the server's message if it fails. */
export async function requestEmbeddingRoute<Reply>(request: RequestInit): Promise<Reply> {
  const response = await fetch("/api/embeddings", request).catch(() => {
    throw new Error("Hybrid search could not reach Deferlab's server: it has stopped, or you are offline.");
  });
  if (response.ok) return (await response.json()) as Reply;
  const reply = (await response.json().catch(() => undefined)) as { error?: { message?: string } } | undefined;
  throw new Error(reply?.error?.message ?? explainHostReply(response.status));
}
