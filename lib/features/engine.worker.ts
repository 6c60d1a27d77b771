import { expose } from "comlink";
import { engine } from "./job-groups";

expose(engine);
