import { handleDeleteLink, handleReadLink } from "@/lib/server/links/handle-links";
import { getServices } from "@/lib/server/services";

interface LinkRouteContext {
  params: Promise<{ id: string }>;
}

export async function GET(request: Request, { params }: LinkRouteContext): Promise<Response> {
  return handleReadLink(request, (await params).id, await getServices());
}

export async function DELETE(request: Request, { params }: LinkRouteContext): Promise<Response> {
  return handleDeleteLink(request, (await params).id, await getServices());
}
