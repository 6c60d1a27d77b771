import { join } from "node:path";
import { createLimiter, type Limiter } from "./http/create-limiter";
import { createDiskLinkStore } from "./links/create-disk-link-store";
import { createRedisLinkStore } from "./links/create-redis-link-store";
import type { LinkStore } from "./links/link-store";
import { readSettings, type LimitedWork, type Settings } from "./read-settings";
import { createThreadedSimulator } from "./upstream/create-threaded-simulator";

/** Dependencies shared by the route handlers. */
export interface Services {
  settings: Settings;
  limit: Record<LimitedWork, Limiter>;
  links: LinkStore;
  /** One for the process, so that the proxy and `/sim/v1` share its prefix cache. */
  simulator: typeof fetch;
  /** The simulator in front of the local model, if one is configured. */
  localModel?: typeof fetch;
}

export async function createServices(
  environment: Record<string, string | undefined>,
  simulator: typeof fetch = createThreadedSimulator(),
): Promise<Services> {
  const result = readSettings(environment);
  if (!result.ok) throw new Error(result.error);
  const settings = result.value;
  const redis = settings.redisUrl ? await (await import("./connect-redis")).connectRedis(settings.redisUrl) : undefined;
  return {
    settings,
    simulator,
    localModel: settings.localModelUrl
      ? (await import("./upstream/local-model")).createLocalModelSimulator(settings.localModelUrl)
      : undefined,
    limit: {
      live: createLimiter("live", settings, redis),
      simulator: createLimiter("simulator", settings, redis),
      links: createLimiter("links", settings, redis),
    },
    links: redis
      ? createRedisLinkStore(redis)
      : createDiskLinkStore(join(settings.dataDirectory, "links"), settings.linkStoreBytes),
  };
}

let servicesPromise: Promise<Services> | undefined;

/** Created lazily on the first request: `next build` also loads the routes, and must open no connections. */
export function getServices(): Promise<Services> {
  return (servicesPromise ??= createServices(process.env));
}
