// The entry of the npm scripts. It and tasks.js are JavaScript because they run before anything is installed.
import "./require-node.js";

import("./tasks.js");
