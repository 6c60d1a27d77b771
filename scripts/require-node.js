// Uses only old syntax and is imported first, so that an old Node version reaches the error message.
if (parseInt(process.versions.node, 10) < 26) {
  console.error(`deferlab: Node 26 or later is needed, and this is ${process.versions.node}. Install a newer one.`);
  process.exit(2);
}
