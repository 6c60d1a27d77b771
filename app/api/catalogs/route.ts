import { readOpenedCatalogs } from "@/lib/server/http/handle-status";
import { getServices } from "@/lib/server/services";

export async function GET(request: Request): Promise<Response> {
  return readOpenedCatalogs(request, await getServices());
}
