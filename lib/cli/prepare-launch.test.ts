import { readdirSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { createTemporaryDirectory, TOKEN } from "@/lib/server/testing/test-services";
import { ensureAccessToken } from "./prepare-launch";

test("a new token is stored for the next start, readable only by its owner", () => {
  const dataDirectory = join(createTemporaryDirectory(), "new");
  const first = ensureAccessToken({ dataDirectory });
  expect(first).toEqual({ token: expect.stringMatching(/^[a-z2-7]{32}$/) });
  expect(ensureAccessToken({ dataDirectory })).toEqual(first);
  expect(statSync(join(dataDirectory, "access-token")).mode & 0o777).toBe(0o600);
});

test("the operator's token is used and not stored", () => {
  const dataDirectory = createTemporaryDirectory();
  expect(ensureAccessToken({ dataDirectory, accessToken: TOKEN })).toEqual({ token: TOKEN });
  expect(readdirSync(dataDirectory)).toEqual([]);
});

test("a short token in the file is rejected", () => {
  const dataDirectory = createTemporaryDirectory();
  writeFileSync(join(dataDirectory, "access-token"), "short\n");
  expect(() => ensureAccessToken({ dataDirectory })).toThrow("must have at least 16 characters");
});

test("an unwritable directory gives a temporary token and a warning", () => {
  const file = join(createTemporaryDirectory(), "file");
  writeFileSync(file, "");
  const { token, warning } = ensureAccessToken({ dataDirectory: join(file, "data") });
  expect(token).toHaveLength(32);
  expect(warning).toContain("lasts until Deferlab stops");
});
