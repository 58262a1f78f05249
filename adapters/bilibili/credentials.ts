import { existsSync } from "node:fs";
import { z } from "zod";
import type { Fault } from "../../src/base/index.js";
import { type Files, readJson } from "./files.js";
import { BAD_COOKIE, NOT_LOGGED_IN, UNREADABLE_LOGIN } from "./problems.js";

/** Values go back byte for byte, so each must be fit for a header as it is. */
const value = z.string().regex(/^[ -:<-~]*$/);

export const loginCookies = z.object({ SESSDATA: value.min(1), bili_jct: value.min(1) }).catchall(value);
export const deviceCookies = z.object({ buvid3: value.min(1), buvid4: value });

const credentials = z.object({
  cookies: loginCookies,
  /** Absent for the `cookie` option. */
  refresh: z.object({ token: z.string(), checkedAt: z.number() }).optional(),
});

export type Cookies = Record<string, string>;
export type Credentials = z.infer<typeof credentials>;

/** Reads `name=value` pairs without decoding them. */
export function cookiesOf(pairs: readonly string[]): Cookies {
  const matches = pairs.map((pair) => /^\s*([\w.-]+)=([^;]*)/.exec(pair));
  return Object.fromEntries(matches.flatMap((match) => (match ? [[match[1], match[2]?.trim()]] : [])));
}

/** The stored login, or else the `cookie` option. */
export function loadCredentials(files: Files, cookie?: string): Credentials | Fault {
  if (existsSync(files.login)) return readJson(files.login, credentials) ?? UNREADABLE_LOGIN;
  if (!cookie) return NOT_LOGGED_IN;
  return credentials.safeParse({ cookies: cookiesOf(cookie.split(";")) }).data ?? BAD_COOKIE;
}

export function isSameLogin(one: Credentials, other: Credentials | Fault): boolean {
  return "cookies" in other && (["SESSDATA", "bili_jct"] as const).every((it) => one.cookies[it] === other.cookies[it]);
}
