import { createPublicKey, publicEncrypt } from "node:crypto";
import { z } from "zod";
import { type Credentials, isSameLogin, loadCredentials, loginCookies } from "./credentials.js";
import { digits } from "./fields.js";
import { type Files, writeJson } from "./files.js";
import { dataIn } from "./http.js";
import type { Website } from "./website.js";

const BILIBILI_KEY = createPublicKey({
  format: "jwk",
  key: {
    kty: "RSA",
    e: "AQAB",
    n: "y4HdjgJHBlbaBN04VERG4qNBIFHP6a3GozCl75AihQloSWCXC5HDNgyinEnhaQ_4-gaMud_GF50elYXLlCToR9se9Z8z433U3KjM-3Yx7ptKkmQNAMggQwAVKgq3zYAoidNEWuxpkY_mAitTSRLnsJW-NCTa0bqBFF6Wm1MxgfE",
  },
});

const need = z.object({ refresh: z.boolean(), timestamp: digits });
const renewal = z.object({ refresh_token: z.string().min(1) });

/** Renews the cookies if Bilibili wants that. `unasked`: it did not say whether it does. */
export async function refresh(
  site: Website,
  files: Files,
  token: string,
  now: number,
): Promise<"done" | "unasked" | "failed"> {
  const old = site.credentials;
  const passport = (path: string) => ({ host: "passport", path: `/x/passport-login/web/${path}` }) as const;
  const keep = (next: Credentials): boolean => {
    // The operator may have logged in meanwhile, and that login wins.
    if (!isSameLogin(old, loadCredentials(files))) return false;
    writeJson(files.login, next);
    site.credentials = next;
    return true;
  };

  const asked = await site.exchange({ ...passport("cookie/info"), query: { csrf: old.cookies.bili_jct } });
  const wanted = dataIn(asked, need);
  if (!wanted) return "unasked";
  if (!wanted.refresh) {
    keep({ ...old, refresh: { token, checkedAt: now } });
    return "done";
  }

  const sealed = publicEncrypt({ key: BILIBILI_KEY, oaepHash: "sha256" }, Buffer.from(`refresh_${wanted.timestamp}`));
  const page = await site.exchange({ host: "www", path: `/correspond/1/${sealed.toString("hex")}` });
  const refresh_csrf = page.kind === "answered" && /<div id="1-name">\s*([^<\s]+)/.exec(page.body)?.[1];
  if (!refresh_csrf) return "failed";

  const form = { refresh_csrf, source: "main_web", refresh_token: token };
  const reply = await site.exchange(passport("cookie/refresh"), form);
  const nextToken = dataIn(reply, renewal)?.refresh_token;
  const renewed = reply.kind === "answered" && loginCookies.safeParse(reply.cookies).data;
  if (!nextToken || !renewed) return "failed";

  // Confirming kills the old cookies, so the new ones must be on disk first.
  if (keep({ cookies: { ...old.cookies, ...renewed }, refresh: { token: nextToken, checkedAt: now } }))
    await site.exchange(passport("confirm/refresh"), { refresh_token: token });
  return "done";
}
