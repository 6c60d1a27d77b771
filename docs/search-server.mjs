// A search URL built on any OpenAI-compatible embeddings endpoint. It needs only Node.
//   OPENAI_BASE_URL=… OPENAI_API_KEY=… node search-server.mjs tools.json
// tools.json is a catalog in MCP's shape, as Export and `deferlab import` write it.
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";

const {
  OPENAI_BASE_URL = "https://api.openai.com/v1",
  OPENAI_API_KEY = "",
  EMBEDDING_MODEL = "text-embedding-3-small",
  // The cosine similarity below which a tool is left out. It depends on the model; tune it on queries that no tool fits.
  MIN_SIMILARITY = "0.2",
  // Where the Deferlab page is served, if not on this machine.
  PAGE_ORIGIN,
  PORT = "8787",
} = process.env;

/** Vectors of length 1, so that a dot product is a cosine. */
async function embed(input) {
  const response = await fetch(`${OPENAI_BASE_URL}/embeddings`, {
    method: "POST",
    headers: { authorization: `Bearer ${OPENAI_API_KEY}`, "content-type": "application/json" },
    body: JSON.stringify({ model: EMBEDDING_MODEL, input }),
  });
  if (!response.ok) throw new Error(`The embeddings endpoint answered with status ${response.status}.`);
  const { data } = await response.json();
  return data
    .sort((a, b) => a.index - b.index)
    .map(({ embedding }) => {
      const length = Math.hypot(...embedding) || 1;
      return embedding.map((value) => value / length);
    });
}

const catalog = JSON.parse(readFileSync(process.argv[2], "utf8"));
const tools = catalog.tools ?? catalog;
const texts = tools.map(({ name, description, hints = [] }) => [name, description, ...hints].join("\n").slice(0, 4000));
const vectors = [];
for (let start = 0; start < texts.length; start += 100) vectors.push(...(await embed(texts.slice(start, start + 100))));

async function search({ query, limit }) {
  const [asked] = await embed([query]);
  return vectors
    .map((vector, at) => ({ name: tools[at].name, score: vector.reduce((sum, value, i) => sum + value * asked[i], 0) }))
    .filter(({ score }) => score >= Number(MIN_SIMILARITY))
    .sort((a, b) => b.score - a.score)
    .slice(0, limit)
    .map(({ name }) => name);
}

const server = createServer(async (request, response) => {
  // Each search spends your key, so other sites' pages are turned away.
  const { origin } = request.headers;
  if (origin && origin !== PAGE_ORIGIN && !/^http:\/\/(localhost|127\.0\.0\.1)(:\d+)?$/.test(origin)) {
    return response.writeHead(403).end();
  }
  if (origin) response.setHeader("access-control-allow-origin", origin);
  response.setHeader("access-control-allow-headers", "content-type, authorization");
  if (request.method !== "POST") return response.writeHead(request.method === "OPTIONS" ? 204 : 405).end();
  try {
    const found = await search(await json(request));
    response.writeHead(200, { "content-type": "application/json" }).end(JSON.stringify({ tools: found }));
  } catch (error) {
    console.error(error.message);
    response.writeHead(500).end();
  }
});
server.listen(Number(PORT), "127.0.0.1", () => console.log(`http://127.0.0.1:${server.address().port}/search`));
