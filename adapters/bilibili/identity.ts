import { hash } from "node:crypto";
import { z } from "zod";
import { type Cookies, deviceCookies } from "./credentials.js";
import { digits } from "./fields.js";
import { type Files, readJson, writeJson } from "./files.js";
import { dataIn, type Reply } from "./http.js";

export const LOGIN_CHECK = { host: "api", path: "/x/web-interface/nav" } as const;
export const NEW_DEVICE = { host: "api", path: "/x/frontend/finger/spi" } as const;

export interface Identity {
  uid: string;
  name: string;
  signingKey: string;
}

const loggedOut = z.object({ isLogin: z.literal(false) });
const loggedIn = z.object({
  isLogin: z.literal(true),
  mid: digits,
  uname: z.string(),
  wbi_img: z.object({ img_url: z.string(), sub_url: z.string() }),
});

/** Reads the login check. Undefined if it says neither yes nor no. */
export function identityIn(reply: Reply): Identity | "logged_out" | undefined {
  if ((reply.kind === "answered" && reply.answer?.code === -101) || dataIn(reply, loggedOut)) return "logged_out";
  const found = dataIn(reply, loggedIn);
  if (!found) return undefined;
  return { uid: found.mid, name: found.uname, signingKey: mixinKey(found.wbi_img.img_url, found.wbi_img.sub_url) };
}

export function loadDevice(files: Files): Cookies | undefined {
  return readJson(files.device, deviceCookies);
}

const issued = z
  .object({ b_3: z.string(), b_4: z.string() })
  .transform(({ b_3, b_4 }) => ({ buvid3: b_3, buvid4: b_4 }))
  .pipe(deviceCookies);

/** The device is issued once and outlives every login: this computer never passes for another. */
export function keepDevice(files: Files, reply: Reply): Cookies | undefined {
  const device = dataIn(reply, issued);
  if (device) writeJson(files.device, device);
  return device;
}

const POSITIONS = [
  46, 47, 18, 2, 53, 8, 23, 32, 15, 50, 10, 31, 58, 3, 45, 35, 27, 43, 5, 49, 33, 9, 42, 19, 29, 28, 14, 39, 12, 38, 41,
  13,
];

/** The signing key is hidden in the names of two images, which are never downloaded. */
export function mixinKey(imgUrl: string, subUrl: string): string {
  const stems = [imgUrl, subUrl].map((url) => url.split("/").at(-1)?.split(".")[0]).join("");
  return POSITIONS.map((position) => stems[position]).join("");
}

/** The query with its time and signature. */
export function sign(query: Record<string, string>, key: string, seconds: number): string {
  const signed = Object.entries({ ...query, wts: String(seconds) })
    .sort(([one], [other]) => (one < other ? -1 : 1))
    .map(([name, value]) => `${encodeURIComponent(name)}=${encodeURIComponent(value.replace(/[!'()*]/g, ""))}`)
    .join("&");
  return `${signed}&w_rid=${hash("md5", signed + key)}`;
}
