import { after } from "next/server";
import { getSharedRecorder } from "@/lib/server/recordings/recorder";
import { handleRelay } from "@/lib/server/relay/serve-relay";

/** Handler timeout in seconds, for serverless hosts. */
export const maxDuration = 300;

export function POST(request: Request): Promise<Response> {
  // Serverless hosts also suspend a handler once it has responded, so pending writes must be flushed.
  after(() => getSharedRecorder().flush());
  return handleRelay(request, getSharedRecorder());
}

export { POST as DELETE, POST as GET, POST as HEAD, POST as PATCH, POST as PUT };
