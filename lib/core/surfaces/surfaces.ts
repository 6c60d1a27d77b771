import { createWeakMemo } from "@/lib/core/util/memo";
import { chat } from "./chat/chat";
import { messages } from "./messages/messages";
import { responses } from "./responses/responses";
import type { Quirks, Surface } from "./surface";
import type { SurfaceId } from "./surface-ids";

export const SURFACES: Record<SurfaceId, Surface> = { chat, messages, responses };

const surfaceMemo = createWeakMemo<Surface>();

/** `plain`, declaring tools as a model with `quirks` needs them. */
export function withQuirks(plain: Surface, quirks: Quirks | undefined): Surface {
  if (!quirks) return plain;
  return surfaceMemo(quirks, [plain], () => ({
    ...plain,
    declareTool: (tool, deferred) => plain.declareTool(tool, deferred, quirks),
  }));
}
