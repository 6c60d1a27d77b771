import { DEFAULT_PROVIDER } from "@/lib/core/providers/providers";
import { createSimulator } from "@/lib/core/simulator/create-simulator";
import { createLocalModel } from "@/lib/core/simulator/local/create-local-model";
import { LOCAL_MODEL_ID } from "@/lib/core/transport/endpoints";
import type { Endpoint } from "@/lib/server/read-settings";
import { callEndpoint } from "./call-endpoint";

/**
 * Creates a simulator whose model is the OpenAI-compatible server at `url`. It runs on the main thread: it mostly waits
 * for that server, and only a caller with the access token reaches it.
 */
export function createLocalModelSimulator(url: string): typeof fetch {
  const endpoint: Endpoint = { id: LOCAL_MODEL_ID, name: "The local model's server", provider: DEFAULT_PROVIDER, url };
  return createSimulator(
    undefined,
    createLocalModel((call) => callEndpoint(endpoint, call)),
  );
}
