import { createHash } from "node:crypto";

// Each value is assembled at run time, so that no scanner finds a token in the repository.

/** Returns `length` pseudorandom alphanumeric characters, the same for the same `seed`. */
export function generateToken(seed: string, length: number): string {
  const bytes = createHash("shake256", { outputLength: 2 * length }).update(seed);
  return bytes.digest("base64").replace(/\W/g, "").slice(0, length);
}

const KEY_LINES = `MIGH${generateToken("key", 90)}+/${generateToken("body", 88)}`.match(/.{1,64}/g) ?? [];
export const PRIVATE_KEY_PEM = ["BEGIN", "END"]
  .map((word) => `-----${word} PRIVATE KEY-----`)
  .join(`\n${KEY_LINES.join("\n")}\n`);

/** By the name of the variable that would hold each. */
export const MADE_UP_SECRETS = {
  GITHUB: `ghp_${generateToken("github", 36)}`,
  NPM: `npm_${generateToken("npm", 36)}`,
  AWS_ID: `AKIA${generateToken("aws id", 16).toUpperCase()}`,
  AWS_SECRET_ACCESS_KEY: `${generateToken("aws", 19)}/${generateToken("secret", 19)}+`,
  ANTHROPIC: `sk-ant-api03-${generateToken("anthropic", 93)}AA`,
  OPENAI: `sk-proj-${generateToken("open", 74)}${btoa("OpenAI")}${generateToken("ai", 74)}`,
  GOOGLE: `AIza${generateToken("google", 35)}`,
  STRIPE: ["sk", "live", generateToken("stripe", 24)].join("_"),
  BASETEN_API_KEY: `${generateToken("base", 8)}.${generateToken("ten", 32)}`,
  DB_PASSWORD: "tr0ub4dor&3",
};
const URL_PASSWORDS = { postgres: generateToken("postgres", 14), redis: "opensesame-7" };

export const CREDENTIALS_FILE = [
  ...Object.entries(MADE_UP_SECRETS).map(([name, value]) => `${name}=${value}`),
  ...Object.entries(URL_PASSWORDS).map(([scheme, password]) => `URL="${scheme}://app:${password}@db.example/shop"`),
  PRIVATE_KEY_PEM,
].join("\n");

/** Returns the substrings of the secrets of `CREDENTIALS_FILE` that `text` contains. */
export function findLeaks(text: string): string[] {
  const secrets = [...Object.values(MADE_UP_SECRETS), ...Object.values(URL_PASSWORDS), ...KEY_LINES];
  return secrets.flatMap((secret) => secret.match(/[\w]{8}/g) ?? []).filter((part) => text.includes(part));
}
