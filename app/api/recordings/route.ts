import { handleList, handleStart } from "@/lib/server/recordings/handle-recordings";
import { getSharedRecorder } from "@/lib/server/recordings/recorder";

export function GET(request: Request): Promise<Response> {
  return handleList(request, getSharedRecorder());
}

export function POST(request: Request): Promise<Response> {
  return handleStart(request, getSharedRecorder());
}
