import { handleLines } from "@/lib/server/recordings/handle-recordings";
import { getSharedRecorder } from "@/lib/server/recordings/recorder";

interface LinesRouteContext {
  params: Promise<{ id: string }>;
}

export async function GET(request: Request, { params }: LinesRouteContext): Promise<Response> {
  return handleLines(request, (await params).id, getSharedRecorder());
}
