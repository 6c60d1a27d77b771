#!/usr/bin/env node
import "./require-node.js";

// A static import would be parsed before the check above has run.
import("../dist/cli/main.js");
