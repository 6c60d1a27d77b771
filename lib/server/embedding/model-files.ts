import { createHash, randomUUID } from "node:crypto";
import { existsSync } from "node:fs";
import { mkdir } from "node:fs/promises";
import { dirname, join } from "node:path";
import type { EmbeddingModelStatus } from "@/lib/core/transport/embedding-route";
import { getErrorMessage } from "@/lib/core/util/result";
import { readLimited } from "@/lib/server/http/read-body";
import type { Settings } from "@/lib/server/read-settings";
import { followRedirects } from "@/lib/server/relay/follow-redirects";
import { sendOverNetwork } from "@/lib/server/upstream/send-over-network";
import { writeFileAtomically } from "@/lib/server/write-file-atomically";

const MODEL_NAME = "Xenova/all-MiniLM-L6-v2";

/** The hashes pin the model that the fusion was tuned with. */
export const MODEL_FILES = {
  tokenizer: {
    path: "tokenizer.json",
    bytes: 711_661,
    sha256: "da0e79933b9ed51798a3ae27893d3c5fa4a201126cef75586296df9b4d2c62a0",
  },
  tokenizerConfig: {
    path: "tokenizer_config.json",
    bytes: 366,
    sha256: "9261e7d79b44c8195c1cada2b453e55b00aeb81e907a6664974b4d7776172ab3",
  },
  weights: {
    path: "onnx/model_quantized.onnx",
    bytes: 22_972_370,
    sha256: "afdb6f1a0e45b715d0bb9b11772f032c399babd23bfc31fed1c170afc848bdb1",
  },
};

type ModelFile = typeof MODEL_FILES.weights;

export type ModelSettings = Pick<Settings, "dataDirectory" | "embeddingModelDirectory" | "modelHubUrl">;

export function getModelDirectory({ embeddingModelDirectory, dataDirectory }: ModelSettings): string {
  return embeddingModelDirectory ?? join(dataDirectory, "models", MODEL_NAME);
}

/** Nothing is ever downloaded into the operator's own directory. */
function listMissingFiles(settings: ModelSettings, files = Object.values(MODEL_FILES)): ModelFile[] {
  if (settings.embeddingModelDirectory) return [];
  return files.filter(({ path }) => !existsSync(join(getModelDirectory(settings), path)));
}

export function getModelStatus(settings: ModelSettings): EmbeddingModelStatus {
  const downloadBytes = listMissingFiles(settings).reduce((sum, { bytes }) => sum + bytes, 0);
  return { name: MODEL_NAME, host: new URL(settings.modelHubUrl).host, downloadBytes };
}

async function fetchModelFile(hubUrl: string, { path, sha256 }: ModelFile, signal?: AbortSignal): Promise<Uint8Array> {
  const send = followRedirects(sendOverNetwork, async () => new Uint8Array(), { crossOrigin: true });
  const request = { method: "GET", path: `/${MODEL_NAME}/resolve/main/${path}`, headers: {}, signal };
  const { status, body } = await send(hubUrl, request);
  const content = await readLimited(body);
  if (status !== 200) throw new Error(`HTTP ${status}`);
  if (content && createHash("sha256").update(content).digest("hex") === sha256) return content;
  throw new Error("its SHA-256 is not the expected one");
}

/** Downloads each of `files` that the cache lacks. A failed or canceled download leaves no partial file. */
export async function downloadModel(settings: ModelSettings, signal?: AbortSignal, files?: ModelFile[]): Promise<void> {
  for (const file of listMissingFiles(settings, files)) {
    const outputPath = join(getModelDirectory(settings), file.path);
    try {
      const content = await fetchModelFile(settings.modelHubUrl, file, signal);
      await mkdir(dirname(outputPath), { recursive: true, mode: 0o700 });
      await writeFileAtomically(outputPath, `${outputPath}.${randomUUID()}`, content);
    } catch (error) {
      throw new Error(
        `Could not download ${file.path} of ${MODEL_NAME} from ${new URL(settings.modelHubUrl).host}: ${getErrorMessage(error)}. Retry, or set DEFERLAB_EMBEDDING_MODEL to a directory with the model.`,
      );
    }
  }
}
