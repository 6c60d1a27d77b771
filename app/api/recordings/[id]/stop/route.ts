import { handleStop } from "@/lib/server/recordings/handle-recordings";
import { getSharedRecorder } from "@/lib/server/recordings/recorder";

interface StopRouteContext {
  params: Promise<{ id: string }>;
}

export async function POST(request: Request, { params }: StopRouteContext): Promise<Response> {
  return handleStop(request, (await params).id, getSharedRecorder());
}
