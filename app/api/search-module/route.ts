import { bundleLibrary } from "@/lib/server/bundle-library";

// Generated once at build time. The Code dialog adds this module to an exported program.
export const dynamic = "force-static";

export async function GET(): Promise<Response> {
  return Response.json(await bundleLibrary(["runtime", "search"]));
}
