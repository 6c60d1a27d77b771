import { parentPort, type MessagePort } from "node:worker_threads";
import { expose } from "comlink";
import nodeEndpoint from "comlink/dist/umd/node-adapter.js";
import { createEncoder } from "@/lib/server/recordings/encode-exchange";

// The entry point of the thread that `encodeOnThread` starts.

expose({ encodeExchange: createEncoder() }, nodeEndpoint(parentPort as MessagePort));
