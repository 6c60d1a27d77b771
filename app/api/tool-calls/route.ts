import { getServices } from "@/lib/server/services";
import { handleToolCall } from "@/lib/server/tool-servers";

export async function POST(request: Request): Promise<Response> {
  return handleToolCall(request, await getServices());
}
