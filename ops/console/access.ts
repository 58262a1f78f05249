import { isIP } from "node:net";
import { fastifyCookie } from "@fastify/cookie";
import type { FastifyInstance, FastifyReply, FastifyRequest } from "fastify";
import { z } from "zod";
import { MINUTE, SECOND, type Text, t } from "../../src/base/index.js";
import { beginAction, hasAction } from "../../src/reports/index.js";
import { LIFETIME_MS, Passes } from "../home/passes.js";
import type { Context } from "./context.js";
import { parse } from "./input.js";
import { LOGIN_PAGE, LOGIN_POLICY } from "./login-page.js";

const HEADERS = {
  "content-security-policy":
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
  "cross-origin-resource-policy": "same-origin",
  "referrer-policy": "same-origin",
  "x-content-type-options": "nosniff",
  "cache-control": "no-store",
};
const GUESSES_A_MINUTE = 10;
/** The login page has no switch, and shows both languages. */
const both = ({ zh, en }: Text): string => `${zh} / ${en}`;
const TOO_MANY = both(t("尝试太多，请等一分钟", "Too many tries. Wait a minute."));
const WRONG = both(t("口令不对，或链接已用过、已过期", "The token is wrong, or the link is used or expired."));
const loginSchema = z.object({ secret: z.string().trim().max(1000) });

/** Counts wrong tokens and codes by address. All counts are dropped each minute, which bounds their number. */
class Guesses {
  #minute = 0;
  #counts = new Map<string, number>();

  add(address: string, now: number, more: 0 | 1): number {
    if (now >= this.#minute + MINUTE) [this.#minute, this.#counts] = [now, new Map()];
    const count = (this.#counts.get(address) ?? 0) + more;
    if (more > 0) this.#counts.set(address, count);
    return count;
  }
}

/** A page elsewhere can reach this port under a name of its own, but never under an address or `localhost`. */
function isOurHost({ hostname }: FastifyRequest, hosts: readonly string[]): boolean {
  return isIP(hostname.replace(/^\[|\]$/g, "")) > 0 || ["localhost", ...hosts].includes(hostname.toLowerCase());
}

function isOurOrigin({ method, headers: { origin = "", host } }: FastifyRequest): boolean {
  if (origin === "") return method === "GET" || method === "HEAD";
  return origin === `http://${host}` || origin === `https://${host}`;
}

/** Closes every route but `/healthz` and `/login`, whoever adds it and whenever. */
export async function guard(app: FastifyInstance, { home, engine, clock }: Context): Promise<void> {
  const { hosts, listen } = home.config.console;
  const passes = await Passes.of(home);
  const guesses = new Guesses();
  // Cookies are shared by all ports of a host.
  const cookie = `persona-${listen.port}`;
  const refuse = (reply: FastifyReply, status: number, error: Text | string): FastifyReply =>
    reply.code(status).send({ error });

  /** Answers a guess that may not pass. It awaits nothing, or a burst would be let in before any of it was counted. */
  function admits(reply: FastifyReply, isRight: boolean): boolean {
    const { ip } = reply.request;
    if (guesses.add(ip, clock.now(), 0) >= GUESSES_A_MINUTE) {
      refuse(reply.header("retry-after", MINUTE / SECOND), 429, TOO_MANY);
      return false;
    }
    if (!isRight) {
      guesses.add(ip, clock.now(), 1);
      refuse(reply, 401, WRONG);
    }
    return isRight;
  }

  async function sessionOf({ cookies }: FastifyRequest): Promise<string | null> {
    const session = passes.check("session", cookies[cookie] ?? "", clock.now());
    return session !== null && !(await hasAction(home.store, session)) ? session : null;
  }

  await app.register(fastifyCookie);
  app.addHook("onRequest", async (request, reply) => {
    reply.headers(HEADERS);
    const route = request.routeOptions.url;
    const [, bearer] = /^bearer +(.*)/i.exec(request.headers.authorization ?? "") ?? [];
    if (route === "/healthz") return;
    if (!isOurOrigin(request) && (bearer === undefined || request.headers.origin))
      return refuse(reply, 403, t("这个请求来自别的网站。", "This request comes from another site."));
    if (bearer !== undefined) return admits(reply, passes.isToken(bearer)) ? undefined : reply;
    if (!isOurHost(request, hosts))
      return refuse(
        reply,
        403,
        t(
          "要用这个域名访问控制台，请把它加入 console.hosts。",
          "To reach the console by this name, add it to console.hosts.",
        ),
      );
    if (route === "/login" || (await sessionOf(request))) return;
    return request.headers.accept?.includes("text/html")
      ? reply.redirect("/login", 303)
      : refuse(
          reply,
          401,
          t("请登录，或把 console.token 作为 bearer token 发送。", "Log in, or send console.token as a bearer token."),
        );
  });

  app.get("/login", (_, reply) =>
    reply.header("content-security-policy", LOGIN_POLICY).type("text/html; charset=utf-8").send(LOGIN_PAGE),
  );

  app.post("/login", { bodyLimit: 2048 }, async (request, reply) => {
    const { secret } = parse(loginSchema, request.body);
    const code = passes.check("code", secret, clock.now());
    if (!admits(reply, code !== null || passes.isToken(secret))) return reply;
    // A code's receipt is what makes it good only once.
    if (code !== null && !(await engine.run((tx) => beginAction(tx, code, "login", "done"))))
      return refuse(reply, 401, WRONG);
    const secure = request.headers.origin?.startsWith("https:");
    const options = {
      httpOnly: true,
      sameSite: "strict",
      secure,
      path: "/",
      maxAge: LIFETIME_MS.session / SECOND,
    } as const;
    return reply.setCookie(cookie, passes.issue("session", clock.now()), options).send({});
  });

  app.post("/logout", async (request, reply) => {
    const session = await sessionOf(request);
    if (session) await engine.run((tx) => beginAction(tx, session, "logout", "done"));
    return reply.clearCookie(cookie).send({});
  });
}
