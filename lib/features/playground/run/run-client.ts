import { bindJob } from "@/lib/features/worker-client";

export const getCallChoices = bindJob("choice", (jobs) => jobs.getCallChoices);
export const applyRequestEdit = bindJob("run", (jobs) => jobs.applyRequestEdit);
export const applyToolResult = bindJob("run", (jobs) => jobs.applyToolResult);
export const computeIndexCosts = bindJob("run", (jobs) => jobs.computeIndexCosts);
export const countToolTokens = bindJob("run", (jobs) => jobs.countToolTokens);
export const getDeclaredToolTexts = bindJob("run", (jobs) => jobs.getDeclaredToolTexts);
export const getRunViewUpdate = bindJob("run", (jobs) => jobs.getRunViewUpdate);
export const isComputedRequest = bindJob("run", (jobs) => jobs.isComputedRequest);
export const listTools = bindJob("run", (jobs) => jobs.listTools);
export const prepareSearch = bindJob("run", (jobs) => jobs.prepareSearch);
export const prepareStep = bindJob("run", (jobs) => jobs.prepareStep);
export const readStream = bindJob("run", (jobs) => jobs.readStream);
export const searchTurn = bindJob("run", (jobs) => jobs.searchTurn);
