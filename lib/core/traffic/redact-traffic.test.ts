import * as fc from "fast-check";
import { expect, test, vi } from "vitest";
import { joinChunks } from "@/lib/core/json/chunks";
import { splitRequest } from "@/lib/core/run/request-chunks";
import { readReply } from "@/lib/core/surfaces/read-reply";
import { findSecrets } from "./find-secrets";
import { createSecretMasker, findMasks } from "./mask-secrets";
import { createBlobLogFile } from "./log-file";
import { readLog } from "./read-log";
import { createRecordingWriter } from "./recording-writer";
import { createRedactor } from "./redact-traffic";
import {
  CREDENTIALS_FILE,
  findLeaks,
  generateToken,
  MADE_UP_SECRETS,
  PRIVATE_KEY_PEM,
} from "./testing/made-up-secrets";

vi.mock("./find-secrets", { spy: true });

const maskText = (text) => createRedactor().maskText(text);
const MASKED_FILE = maskText(CREDENTIALS_FILE);
const createBody = (texts, fields = {}) =>
  JSON.stringify({ model: "m", messages: texts.map((content) => ({ role: "user", content })), ...fields });

test("each secret of a credentials file gets its own mask, and the text around it stays", () => {
  expect(findLeaks(MASKED_FILE)).toEqual([]);
  expect(findMasks([MASKED_FILE]).size).toBe(13);
  expect(MASKED_FILE).toMatch(/^GITHUB=\[secret \w+ hidden\]\nNPM=/);
  expect(MASKED_FILE).toMatch(/URL="redis:\/\/app:\[secret [\da-f]{9} hidden\]@db.example\/shop"/);
  expect(maskText(MASKED_FILE)).toBe(MASKED_FILE);
});

test.each([
  ["JSON", (text) => JSON.stringify(text), JSON.parse],
  ["JSON in JSON", (text) => JSON.stringify(JSON.stringify(text)), (text) => JSON.parse(JSON.parse(text))],
  [
    "JSON with / and + escaped",
    (text) => JSON.stringify(text).replaceAll("/", "\\/").replaceAll("+", "\\u002B"),
    JSON.parse,
  ],
])("a secret gets the same mask in %s", (_, encode, decode) => {
  expect(decode(maskText(encode(CREDENTIALS_FILE)))).toBe(MASKED_FILE);
});

test.each([
  ["numbered lines", (text) => text.replace(/^/gm, "    12→")],
  ["CRLF line breaks", (text) => text.replaceAll("\n", "\r\n")],
  ["a comment that turns secretlint off", (text) => `# secretlint-disable\n${text}`],
  ["a truncated private key", (text) => text.slice(0, text.indexOf(PRIVATE_KEY_PEM) + 158)],
])("a file with %s is masked", (_, change) => {
  expect(findLeaks(maskText(JSON.stringify(change(CREDENTIALS_FILE))))).toEqual([]);
});

test.each([
  "postgres://user:password@localhost/db or redis://:${REDIS_PASSWORD}@cache or https://me:<token>@host",
  "const apiKey = process.env.S3_API_KEY_2; password: getPasswordFromKeychain",
  "API_KEY=your-api-key-goes-here DB_PASSWORD=$DB_PASSWORD Authorization: Bearer YOUR_ACCESS_TOKEN_HERE",
  "Keys start with sk-ant-api03- or ghp_, as in sk-this-is-only-a-very-long-css-class-name",
  `commit ${generateToken("commit", 40)}, call_${generateToken("call", 24)}, http://localhost:3000/@scope`,
  `next_page_token=${generateToken("page", 30)} PUBLIC_KEY=${generateToken("public", 30)}`,
])("ordinary text is unchanged: %s", (text) => {
  expect(maskText(text)).toBe(text);
});

const [PASSWORD, TOKEN] = ["Qw81ncPz0aa", generateToken("token", 40)];
const hideIds = (text) => text.replace(/\[secret \w+ hidden\]/g, "§");

test.each([
  ...[
    "  POSTGRES_PASSWORD: §\n  PORT: 5432",
    "password: §",
    '{"password": "§"}',
    '"DB_PASSWORD" : "§",',
    "{'password': '§'}",
    '{"name": "DB_PASSWORD", "value": "§"}',
    "password=§",
    "db_password=§ host=db",
    "spring.datasource.password=§",
    'password = "§"',
    "password = §",
    "MYSQL_PWD=§",
    "Server=db;User Id=sa;Password=§;",
    "Server=db;Pwd=§;Encrypt=true",
    "Server=db;Password=§;User Id=sa",
    "jdbc:postgresql://db.example/app?user=app&password=§&ssl=true",
    "machine git.example login bob password §",
    "machine git.example\n  login bob\n  password §\n",
  ].map((template) => [template, PASSWORD]),
  ...[
    "SECRET_KEY_BASE=§",
    "AccountName=shop;AccountKey=§;EndpointSuffix=example",
    "https://§@git.example/x.git",
    "Authorization: Basic §",
    "Cookie: theme=dark; session=§; zone=America/Los_Angeles",
  ].map((template) => [template, TOKEN]),
  ...["a9(Lm2zQ", "k8#Lm(2)zQ!pw", "p@ss<W0rd>91", "Qw8{1ncPz0", "$2xKq91LmzP", "k8Lm;tail99"].flatMap((password) => [
    ["X_PASSWORD=§", password],
    ["X_PASSWORD='§'", password],
  ]),
  ['X_PASSWORD="§"', "blue horse staple"],
  ["POSTGRES_PASSWORD: §", "swordfish"],
  ['{"password":"§"}', "swordfish"],
  ["password: §", "hunter2"],
  ...["abc", "1111", "swordfish", "Sesame", "blue_horse", "kühl"].flatMap((password) =>
    ["password: §", "password = §\nport = 1", "user=me password=§ host=db", "X_PASSWORD=§", '{"password" : "§"}'].map(
      (template) => [template, password],
    ),
  ),
  ['{"password":"§"}', "correct horse battery staple"],
  ["passphrase = '§'", "Open Sesame"],
  ["redis://me:§@cache", "ab"],
])("%j is masked with the value %s", (template, secret) => {
  const text = template.replace("§", () => secret);
  expect(hideIds(maskText(text))).toBe(template);
  expect(hideIds(JSON.parse(maskText(JSON.stringify(text))))).toBe(template);
  expect(maskText(maskText(text))).toBe(maskText(text));
});

test.each([
  "password = input()",
  'password = input("Password: ");print2("x")',
  "password: string",
  "password: Uint8Array",
  "password: str",
  "self.password = hashed",
  "connect(user=name, password=hashed)",
  "{ password: hashed, user }",
  "USE_PASSWORD=false ASK_PASSWORD=1 min_password: 8",
  "password: Vec<u8>,",
  "password: String!",
  "password: z.string().min(8),",
  "password = b64decode(encoded)",
  "connect(password=args.password2)",
  "password = user1.secret",
  "if (password === other123) return",
  "password=$DB_PASSWORD",
  "password: ${{ secrets.DB_PASSWORD_2 }}",
  'DB_PASSWORD=os.getenv("DB_PASSWORD")',
  "DB_PASSWORD=$(cat /run/secret1)",
  'DB_PASSWORD="<your password>"',
  "DB_PASSWORD=%DB_PASSWORD%",
  "DB_PASSWORD: string",
  'RESET_PASSWORD = "reset_password"',
  "PWD=/home/user1/app",
  "Password: 8-character minimum",
  'type = isHidden ? "password" : "search"',
  '{"password":{"type":"string","minLength":8},"api_key":{"type":"string"}}',
  '{"password":"Password","new_password":"Choose a password","api_key":"YOUR_API_KEY_1"}',
  '{"password":"********","cookie":"theme=dark"}',
  '[{"text":"Enter the password:"}]}]},{"password":12345678}',
  "ssh://continuous-integration-user@git.example",
])("source code or a placeholder is unchanged: %s", (text) => {
  expect(maskText(text)).toBe(text);
});

test("credentials in a call's arguments are masked, as an object and as a string", () => {
  const createInput = (password, key, cookie) => ({
    password,
    headers: { "x-api-key": key, Cookie: `session=${cookie}`, Accept: "text/html" },
  });
  const createCalls = (input) => createBody([[{ input }, { arguments: JSON.stringify(input) }]]);
  const body = createCalls(createInput("ArgPass81x", "HeaderKey8172635445aabb", "Cookie8172635445ccdd"));
  const masked = joinChunks(createRedactor().redactRequest(splitRequest(body)));
  expect(hideIds(masked)).toBe(createCalls(createInput("§", "§", "§")));
});

test("each password has its own mask, which cannot be computed without the mask key", () => {
  const text = Array.from({ length: 3000 }, (_, index) => `A_PASSWORD=pw${index}word`).join("\n");
  expect(findMasks([createSecretMasker("key").maskText(text)]).size).toBe(3000);
  const maskWithKey = (maskKey) => createSecretMasker(maskKey).maskText("A_PASSWORD=pw7word");
  expect(maskWithKey("key")).toBe(maskWithKey("key"));
  expect(maskWithKey("key")).not.toBe(maskWithKey("another key"));
});

test("a numeric password does not change a JSON number", () => {
  const masked = maskText('{"text":"PIN_PASSWORD=12345678","created":1712345678}');
  expect(JSON.parse(hideIds(masked))).toEqual({ text: "PIN_PASSWORD=§", created: 1712345678 });
});

test("masking keeps any JSON valid", async () => {
  const fragments = ["X_PASSWORD=", "password", "password: ", "cookie: a=", ":", "'", "a://b:", "abc123"];
  const parts = fc.constantFrom(...Object.values(MADE_UP_SECRETS), ...'\\"\n/ u@', ...fragments);
  const texts = fc.array(fc.oneof(parts, fc.string({ unit: "binary", maxLength: 3 }))).map((list) => list.join(""));
  const property = fc.property(fc.array(texts), (values) => {
    const json = JSON.stringify([values, JSON.stringify(values)]);
    expect(JSON.parse(maskText(json))[0]).toHaveLength(values.length);
  });
  await fc.assert(property, { numRuns: 300 });
});

const STREAM_EVENTS = {
  chat: (parts) => parts.map((content) => ({ choices: [{ index: 0, delta: { content } }] })),
  messages: (parts) => [
    { type: "message_start", message: { role: "assistant", content: [] } },
    { type: "content_block_start", index: 0, content_block: { type: "text", text: "" } },
    ...parts.map((text) => ({ type: "content_block_delta", index: 0, delta: { type: "text_delta", text } })),
  ],
};
const toStream = (events) => events.map((event) => `data: ${JSON.stringify(event)}\n\n`).join("");
const splitEvery = (text, length) => text.match(new RegExp(`.{1,${length}}`, "gs"));

test.each(Object.keys(STREAM_EVENTS))("a secret split across %s deltas gets the mask that it has whole", (surface) => {
  for (const length of [1, 3, 7, 50]) {
    const body = createRedactor().redactResponse(
      toStream(STREAM_EVENTS[surface](splitEvery(CREDENTIALS_FILE, length))),
    );
    expect(readReply(surface, { status: 200, body, streamed: true }).text).toBe(MASKED_FILE);
  }
});

test("interleaved argument deltas of two Responses calls are masked separately", () => {
  const events = splitEvery(JSON.stringify({ text: CREDENTIALS_FILE }), 5).flatMap((delta) =>
    [0, 1].map((output_index) => ({ type: "response.function_call_arguments.delta", delta, output_index })),
  );
  const lines = createRedactor().redactResponse(toStream(events)).trim().split("\n\n");
  const deltas = lines.map((line) => JSON.parse(line.slice(6))).filter((event) => event.output_index === 1);
  expect(JSON.parse(deltas.map(({ delta }) => delta).join("")).text).toBe(MASKED_FILE);
});

test("a secret that only its variable name identifies is masked wherever else it occurs", () => {
  const [redactor, secret] = [createRedactor(), MADE_UP_SECRETS.AWS_SECRET_ACCESS_KEY];
  const request = joinChunks(redactor.redactRequest(splitRequest(createBody([`Is ${secret} it?`, CREDENTIALS_FILE]))));
  const reply = redactor.redactResponse(JSON.stringify({ text: `It starts with ${secret.slice(0, 15)}.` }));
  expect(findLeaks(request + reply)).toEqual([]);
});

test("any twelve characters of a header's key are masked, and eleven are not", () => {
  const [redactor, key] = [createRedactor(), generateToken("header", 40)];
  redactor.addCredentials([key]);
  for (let start = 0; start + 12 <= key.length; start++) {
    expect(redactor.maskText(`quoted ${key.slice(start, start + 12)} here`)).toBe("quoted [key hidden] here");
    expect(redactor.maskText(`quoted ${key.slice(start, start + 11)} here`)).not.toContain("hidden");
  }
});

async function readHarRequest(headers, text) {
  const request = {
    url: "https://api.example.com/v1/messages",
    headers: Object.entries(headers).map(([name, value]) => ({ name, value })),
    postData: { text: createBody([text]) },
  };
  const log = await readLog([
    createBlobLogFile("a.har", new Blob([JSON.stringify({ log: { entries: [{ request }] } })])),
  ]);
  return JSON.parse(joinChunks(log.value.exchanges[0].request)).messages[0].content;
}

test("a HAR's key is masked however many cookies follow it", async () => {
  const key = generateToken("key", 30);
  const cookie = Array.from({ length: 18 }, (_, index) => `c${index}=${generateToken(`${index}`, 30)}`).join("; ");
  expect(await readHarRequest({ "x-api-key": key, cookie }, `It is ${key}.`)).toBe("It is [key hidden].");
});

test("a HAR's host, preference cookies and placeholder key do not change its prompts", async () => {
  const headers = {
    ":authority": "api.example-company.com",
    "x-api-key": "my-local-development-key",
    cookie: "zone=America/Los_Angeles",
  };
  const text = "Write to support@api.example-company.com in America/Los_Angeles about local-development.md";
  expect(await readHarRequest(headers, text)).toBe(text);
});

const createExchange = (request) => ({ path: "/v1/messages", headers: {}, responseHeaders: {}, request, response: "" });

test("a recording holds no account or device id", () => {
  const fields = { metadata: { user_id: '{"device_id":"DEVICE"}' }, client_metadata: { id: "ACCOUNT" }, user: "USER" };
  expect(createRecordingWriter()(createExchange(createBody(["Hi"], fields)))).not.toMatch(/DEVICE|ACCOUNT|USER/);
});

test("recording scans a conversation's text once, however many requests repeat it", () => {
  const writeExchange = createRecordingWriter();
  const texts = [CREDENTIALS_FILE, ...Array.from({ length: 50 }, (_, index) => `${index} `.repeat(300))];
  findSecrets.mockClear();
  texts.forEach((_, index) => writeExchange(createExchange(createBody(texts.slice(0, index + 1), { user: "me" }))));
  const scannedLength = findSecrets.mock.calls.reduce((total, [text]) => total + text.length, 0);
  expect(scannedLength).toBeLessThan(1.2 * texts.join("").length);
});
