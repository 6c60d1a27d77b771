import { readHealth } from "@/lib/server/http/handle-status";
import { getServices } from "@/lib/server/services";

export async function GET(): Promise<Response> {
  return readHealth(await getServices());
}
