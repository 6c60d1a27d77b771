import { readStatus } from "@/lib/server/http/handle-status";
import { getServices } from "@/lib/server/services";

export async function GET(request: Request): Promise<Response> {
  return readStatus(request, await getServices());
}
