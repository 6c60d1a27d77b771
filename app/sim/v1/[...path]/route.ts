import { getServices } from "@/lib/server/services";
import { handleSimulator } from "@/lib/server/upstream/simulator";

export async function POST(request: Request): Promise<Response> {
  return handleSimulator(request, await getServices());
}

export const GET = POST;
