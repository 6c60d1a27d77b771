import { getServices } from "@/lib/server/services";
import { handleProxy } from "@/lib/server/upstream/handle-proxy";

/** Handler timeout in seconds, for serverless hosts. */
export const maxDuration = 300;

export async function POST(
  request: Request,
  { params }: { params: Promise<{ endpoint: string; route: string }> },
): Promise<Response> {
  return handleProxy(request, await params, await getServices());
}

export const GET = POST;
