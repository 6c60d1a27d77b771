import { handleCreateLink } from "@/lib/server/links/handle-links";
import { getServices } from "@/lib/server/services";

export async function POST(request: Request): Promise<Response> {
  return handleCreateLink(request, await getServices());
}
