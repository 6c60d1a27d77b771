import * as z from "zod";
import { tryParseJson } from "@/lib/core/json/parse-json";
import { EMBEDDING_BATCH_SIZE } from "@/lib/core/search/embed-texts";
import { getErrorMessage } from "@/lib/core/util/result";
import { rejectWithoutToken } from "@/lib/server/http/access";
import { readBody } from "@/lib/server/http/read-body";
import { createErrorResponse, createJsonResponse } from "@/lib/server/http/responses";
import type { Services } from "@/lib/server/services";
import { downloadModel, getModelDirectory, getModelStatus } from "./model-files";

export type EmbedWithModel = (directory: string, texts: string[]) => Promise<ArrayLike<number>[]>;

// The launcher sets this, so that the app's bundle does not include the inference library.
const globalState = globalThis as { deferlabEmbedWithModel?: EmbedWithModel };

export function setModelRunner(embedWithModel: EmbedWithModel | undefined): void {
  globalState.deferlabEmbedWithModel = embedWithModel;
}

const MAX_TEXT_LENGTH = 10_000;
const textsSchema = z.array(z.string().max(MAX_TEXT_LENGTH)).max(EMBEDDING_BATCH_SIZE);

/** GET returns the model's status, PUT downloads the model, and POST embeds a JSON array of texts. */
export async function handleEmbeddings(request: Request, { settings }: Pick<Services, "settings">): Promise<Response> {
  const embedWithModel = globalState.deferlabEmbedWithModel;
  if (!embedWithModel)
    return createErrorResponse("not_found", "Hybrid search needs a server started with deferlab or npm start.");
  const rejection = rejectWithoutToken(request, settings, "Hybrid search");
  if (rejection) return rejection;
  try {
    if (request.method === "PUT") await downloadModel(settings, request.signal);
    if (request.method !== "POST") return createJsonResponse(getModelStatus(settings));
    const body = await readBody(request, () => false);
    if (!body.ok) return body.error;
    const texts = textsSchema.safeParse(tryParseJson(body.value.toString())).data;
    if (!texts)
      return createErrorResponse(
        "bad_request",
        `The body must be a JSON array of at most ${EMBEDDING_BATCH_SIZE} strings, each of at most ${MAX_TEXT_LENGTH} characters.`,
      );
    const vectors = await embedWithModel(getModelDirectory(settings), texts);
    return createJsonResponse(vectors.map((vector) => Array.from(vector)));
  } catch (error) {
    return createErrorResponse("model_unavailable", getErrorMessage(error));
  }
}
