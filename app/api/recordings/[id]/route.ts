import { handleDelete, handleDescribe } from "@/lib/server/recordings/handle-recordings";
import { getSharedRecorder } from "@/lib/server/recordings/recorder";

interface RecordingRouteContext {
  params: Promise<{ id: string }>;
}

export async function GET(request: Request, { params }: RecordingRouteContext): Promise<Response> {
  return handleDescribe(request, (await params).id, getSharedRecorder());
}

export async function DELETE(request: Request, { params }: RecordingRouteContext): Promise<Response> {
  return handleDelete(request, (await params).id, getSharedRecorder());
}
