import { readFileSync, statSync } from "node:fs";
import { type AddressInfo, connect } from "node:net";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { configSchema } from "../../../config/schema.js";
import { API } from "../../../ops/console/api/index.js";
import { action, nothing } from "../../../ops/console/route.js";
import { createConsole } from "../../../ops/console/server.js";
import { Passes } from "../../../ops/home/passes.js";
import { DAY, MINUTE } from "../../../src/base/clock.js";
import { t, UserError } from "../../../src/base/text.js";
import { CONSOLE_TOKEN, consoleOf } from "../../support/console.js";
import { later } from "../../support/stand-ins.js";
import { startWorld } from "../../support/world.js";

const OURS = { host: "127.0.0.1:6180", origin: "http://127.0.0.1:6180" };
const BEARER = { authorization: `Bearer ${CONSOLE_TOKEN}` };

async function start() {
  const world = await startWorld();
  const served = await consoleOf(world);
  const { app, context } = served;
  const logIn = (secret, headers = OURS) => app.inject({ method: "POST", url: "/login", headers, payload: { secret } });
  const cookieOf = ({ cookies: [{ name, value }] }) => ({ cookie: `${name}=${value}` });
  const statusWith = async (headers, url = "/api/frame", method = "GET") =>
    (await app.inject({ method, url, headers: { host: OURS.host, ...headers } })).statusCode;
  const newCode = async () => (await Passes.of(context.home)).issue("code", world.clock.now());
  return { world, ...served, logIn, cookieOf, statusWith, newCode };
}

describe("the console", () => {
  it("has no route open but health and login", async () => {
    const { routes, statusWith } = await start();
    const open = [];
    for (const { method, url } of routes) {
      for (const each of [method].flat())
        if ((await statusWith({ ...OURS, cookie: "persona-6180=a.b.c" }, url, each)) !== 401) open.push(url);
    }
    expect(routes.length).toBeGreaterThan(Object.keys(API).length);
    expect([...new Set(open)].sort()).toEqual(["/healthz", "/login"]);
    expect(await statusWith({}, "/no/such/route")).toBe(401);
    expect(await statusWith({ accept: "text/html" }, "/")).toBe(303);
  });

  it("takes a link's code once and in time, for a cookie that scripts and other sites cannot use", async () => {
    const { world, logIn, cookieOf, statusWith, newCode } = await start();
    const [code, late] = [await newCode(), await newCode()];
    expect(await statusWith({ cookie: `persona-6180=${code}` })).toBe(401);
    const login = await logIn(code);
    expect(login.cookies[0]).toMatchObject({ httpOnly: true, sameSite: "Strict" });
    expect(code + login.cookies[0].value).not.toContain(CONSOLE_TOKEN);
    expect([await statusWith(cookieOf(login)), (await logIn(code)).statusCode]).toEqual([200, 401]);
    world.clock.jump(31 * MINUTE);
    expect((await logIn(late)).statusCode).toBe(401);
    world.clock.jump(14 * DAY);
    expect(await statusWith(cookieOf(login))).toBe(401);
  });

  it("ends a session at logout, even for a copy of its cookie", async () => {
    const { logIn, cookieOf, statusWith } = await start();
    const cookie = cookieOf(await logIn(` ${CONSOLE_TOKEN}\n`));
    expect([await statusWith({ ...cookie, ...OURS }, "/logout", "POST"), await statusWith(cookie)]).toEqual([200, 401]);
  });

  it("refuses another site's request, and a name that is not its own", async () => {
    const { logIn, cookieOf, statusWith } = await start();
    const cookie = cookieOf(await logIn(CONSOLE_TOKEN));
    const rebound = { host: "other.example:6180", origin: "http://other.example:6180" };
    expect([
      await statusWith({ ...cookie, origin: "http://127.0.0.1:8000" }, "/logout", "POST"),
      await statusWith(cookie, "/logout", "POST"),
      await statusWith({ ...cookie, ...rebound }),
      (await logIn(CONSOLE_TOKEN, rebound)).statusCode,
    ]).toEqual([403, 403, 403, 403]);
    expect(await statusWith({ ...cookie, host: "[::1]:6180" })).toBe(200);
    expect(await statusWith({ ...BEARER, host: "bridge:6180" })).toBe(200);
  });

  it("allows ten wrong guesses a minute, and leaves those who are logged in alone", async () => {
    const { world, logIn, cookieOf, statusWith } = await start();
    const cookie = cookieOf(await logIn(CONSOLE_TOKEN));
    const guesses = [];
    for (let n = 0; n < 6; n++)
      guesses.push((await logIn(`guess${n}`)).statusCode, await statusWith({ authorization: `Bearer guess${n}` }));
    expect(guesses).toEqual([...Array(10).fill(401), 429, 429]);
    expect([await statusWith(BEARER), await statusWith(cookie)]).toEqual([429, 200]);
    world.clock.jump(MINUTE);
    expect(await statusWith(BEARER)).toBe(200);
  });

  it("counts each of many guesses that arrive in one packet", async () => {
    const { app } = await start();
    await app.listen({ host: "127.0.0.1", port: 0 });
    const guess = (more = "") =>
      `GET /api/frame HTTP/1.1\r\nhost: localhost\r\nauthorization: Bearer no\r\n${more}\r\n`;
    const socket = connect((app.server.address() as AddressInfo).port, "127.0.0.1");
    socket.write(guess().repeat(29) + guess("connection: close\r\n"));
    const statuses = (await socket.toArray()).join("").match(/(?<=HTTP\/1.1 )\d+/g);
    expect(statuses).toEqual([...Array(10).fill("401"), ...Array(20).fill("429")]);
  });

  it("limits a body, names what is wrong with an input, and allows no inline script", async () => {
    const { app, logIn, read } = await start();
    expect((await logIn("x".repeat(3000))).statusCode).toBe(413);
    await expect(read("actions", { cursor: "-1" })).rejects.toThrow(/^400 .*cursor/s);
    for (const url of ["/", "/login"]) {
      const { headers } = await app.inject({ url, headers: BEARER });
      expect(headers["content-security-policy"]).toMatch(/^default-src 'none'(?!.*unsafe)/);
    }
  });

  it("makes a token of its own for a config that has none", async () => {
    const { context } = await start();
    const home = { ...context.home, config: configSchema.parse({}) };
    const [passes, file] = [await Passes.of(home), join(home.folder, "console.token")];
    const token = readFileSync(file, "utf8");
    expect([token.length, passes.isToken(token), passes.isToken("")]).toEqual([32, true, false]);
    expect((await Passes.of(home)).isToken(token)).toBe(true);
    if (process.platform !== "win32") expect(statSync(file).mode & 0o777).toBe(0o600);
  });
});

it("an action has its receipt before it runs, runs once, and is unknown after a crash", async ({ onTestFinished }) => {
  const outcomes = [() => ({}), () => Promise.reject(new UserError(t("不行。", "No."))), later];
  let runs = 0;
  Object.assign(API, { trial: action(nothing, async () => outcomes[runs++]()) });
  onTestFinished(() => void Reflect.deleteProperty(API, "trial"));
  const { world, app, context, read } = await start();
  const post = (to, key) =>
    to.inject({ method: "POST", url: "/api/page/trial", headers: { ...BEARER, "idempotency-key": key } });
  const states = async () => (await read("actions")).rows.map(({ state }) => state);

  expect([(await post(app, "a")).statusCode, (await post(app, "a")).statusCode]).toEqual([200, 409]);
  expect((await post(app, "b")).json()).toEqual({ error: "No." });
  post(app, "c").then(() => {});
  await expect.poll(states).toEqual(["done", "refused", "running"]);
  await world.restart();
  const again = await createConsole({ ...context, engine: world.engine });
  expect((await post(again, "c")).statusCode).toBe(409);
  expect([await states(), runs]).toEqual([["done", "refused", "unknown"], 3]);
});
