import { handleEmbeddings } from "@/lib/server/embedding/handle-embeddings";
import { getServices } from "@/lib/server/services";

export async function GET(request: Request): Promise<Response> {
  return handleEmbeddings(request, await getServices());
}

export { GET as POST, GET as PUT };
