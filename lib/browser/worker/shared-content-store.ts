import { ContentStore } from "@/lib/core/run/content-store";

/** The worker's copy of the open document's texts. The page keeps it up to date before each job. */
export const contentStore = new ContentStore();
