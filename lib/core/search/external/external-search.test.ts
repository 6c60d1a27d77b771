import { createServer } from "node:http";
import { expect, onTestFinished, test } from "vitest";
import { loadEvaluationSubject } from "@/lib/core/search/evaluation/create-subject";
import { evaluateQueries, evaluateQuery, explainMisses } from "@/lib/core/search/evaluation/evaluate-query";
import { readQueries } from "@/lib/core/search/evaluation/read-queries";
import { summarizeOutcomes } from "@/lib/core/search/evaluation/summarize-outcomes";
import { TOOLS } from "@/lib/core/search/testing/tools";
import { createRankingFetcher, fetchExternalRanking, parseSearchUrl } from "./fetch-external-ranking";
import { readResults } from "./read-results";

const catalog = { tools: TOOLS, upFront: ["click"] };

async function startServer(handler) {
  const server = createServer(handler);
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  onTestFinished(() => void (server.closeAllConnections(), server.close()));
  return { url: `http://127.0.0.1:${server.address().port}/?key=SECRET`, headers: {} };
}

test("external rankings are truncated at the limit, an unknown tool is a miss, and a failure is not", async () => {
  const { value: externalRankings } = readResults(
    [
      '{"query":"hit ","tools":["click","mcp__postbox__send_email","get_me","get_weather"]}',
      '{"query":"late","tools":["get_me","create_issue","get_weather"]}',
      '{"query":"unknown","tools":["weather_v2"]}',
      '{"query":"malformed","tools":"get_weather"}',
    ].join("\r\n"),
  );
  const subject = await loadEvaluationSubject("own", catalog, { limit: 2, externalRankings });
  const outcomes = await evaluateQueries(
    subject,
    ["hit", "late", "unknown", "malformed", "absent"].map((query) => ({
      query,
      gold: [query === "hit" ? "send_email" : "get_weather"],
    })),
  );
  expect(outcomes[0].loaded).toEqual(["send_email", "get_me"]);
  expect(await explainMisses(subject, outcomes[1])).toMatchObject([
    { rank: 3, reason: expect.stringContaining("limit of 2") },
  ]);
  expect(
    outcomes
      .slice(2)
      .map(({ error }) => error)
      .join(),
  ).toMatch(/weather_v2.*Line 4.*no result/);
  expect(summarizeOutcomes(outcomes)).toMatchObject({ recall: 1 / 3, queryCount: 3 });
});

test("a results file that is truncated, or contains queries, is rejected", () => {
  expect(readResults('{"query":"a","tools":[]}\n{"query":"b","too').error).toMatch(/^Line 2/);
  expect(readResults('{"query":"a","gold":["b"]}').error).toContain("no results");
});

test("a result's milliseconds may be a number or a numeric string", () => {
  const entries = [12.5, "12.5", "", "n/a", null].map((milliseconds) => ({ query: "a", tools: [], milliseconds }));
  const { value } = readResults(JSON.stringify(entries));
  expect(value.map(({ milliseconds }) => milliseconds)).toEqual([12.5, 12.5, undefined, undefined, undefined]);
});

test("a pattern's miss gives the true reason, a tool that is up front is named, and a query is trimmed", async () => {
  const subject = await loadEvaluationSubject("regex", catalog, { limit: 5 });
  const [saved] = readQueries('{"query":"weather get ","gold":["get_weather","click"]}').value;
  const outcome = await evaluateQuery(subject, saved);
  expect(outcome).toMatchObject({ query: "weather get", upFront: ["click"] });
  expect((await explainMisses(subject, outcome))[0].reason).toMatch(/^The pattern matches no part.*A space/);
});

test.each([
  ["status 500", (response) => response.writeHead(500).end()],
  ["not JSON", (response) => response.end("<html>")],
  ["other JSON", (response) => response.end('{"tools":[{"name":"a"}]}')],
  ["redirects", (response) => response.writeHead(307, { location: "/other" }).end()],
  ["within 0.3 s", (response) => response.write("{")],
  ["could not be reached", (response) => response.destroy()],
])("a URL's failure is named without its address: %s", async (cause, respond) => {
  const address = await startServer((_, response) => respond(response));
  const { error } = await fetchExternalRanking(address, "q", {
    limit: 5,
    seconds: cause.includes("within") ? 0.3 : 10,
  });
  expect(error).toContain(cause);
  expect(error).not.toMatch(/SECRET|127/);
});

test("requests stop after 10 consecutive failures", async () => {
  let requestCount = 0;
  const fetchRanking = createRankingFetcher(
    await startServer((_, response) => (requestCount++, response.writeHead(503).end())),
    { limit: 5 },
  );
  for (let query = 0; query < 12; query++) await fetchRanking(String(query));
  expect(requestCount).toBe(10);
});

test("an address must be HTTP, with no password", () => {
  expect(parseSearchUrl("localhost:80", []).error).toContain("http://");
  expect(parseSearchUrl("http://a:SECRET@localhost", []).error).toContain("Authorization");
});
