import { existsSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { mixinKey, sign } from "../../../adapters/bilibili/identity.js";
import { DAY } from "../../../src/base/clock.js";
import { UserError } from "../../../src/base/text.js";
import { ALICE, World } from "./world.js";

const fileOf = (world) => join(world.ports.folder, "bilibili", "bilibili.json");
const stored = (world) => JSON.parse(readFileSync(fileOf(world), "utf8"));

async function loggedIn() {
  const world = await World.open({ cookie: undefined });
  await world.login();
  await world.restart();
  return world;
}

describe("signing", () => {
  const key = mixinKey(
    "https://a/7cd084941338484aae1ad9425b84077c.png",
    "https://a/4932caff0ff746eab6f01bf08b70ac45.png",
  );

  it("derives the key", () => expect(key).toBe("ea1db124af3c7062474693fa704f4ff8"));

  it.each([
    [{ foo: "114", bar: "514", zab: "1919810" }, 1702204169, "8f6f2b5b3d485fe1886cec6a0be8c5d4"],
    [{ id: "5553263", type: "0" }, 1776925721, "2662a4f8479c442aa069cef32d60394b"],
    [{ a: "你好 (ok)!" }, 1702204169, "25b0fed0ebb9a045209cff2b041e062d"],
  ])("signs %j", (query, seconds, signature) => {
    expect(new URLSearchParams(sign(query, key, seconds)).get("w_rid")).toBe(signature);
  });

  it.each([false, true])("reloads a changed key without a pause (voucher: %s)", async (vouches) => {
    const world = await World.start();
    world.site.vouches = vouches;
    world.site.accounts.changeKeys();
    await world.hearMessage();
    expect(world.events.texts()).toEqual(["在吗"]);
    expect(world.events.status.state).toBe("online");
  });

  it("does not sign a send with an old key", async () => {
    const world = await World.start();
    const bubble = await world.hearMessage();
    world.site.accounts.changeKeys();
    await world.skip(20 * 60_000);
    expect((await world.send(bubble)).kind).toBe("sent");
  });
});

describe("until the risk is accepted", () => {
  it("warns, and touches no events", async () => {
    const world = await World.start({ acceptRisk: false });
    await world.poll();
    expect(world.events.reports).toMatchObject([
      { state: "offline", fix: expect.stringContaining("acceptRisk: true") },
    ]);
    await expect(world.login()).rejects.toThrow(/frozen or banned/);
    expect((await world.send(world.bubble("你好"))).kind).toBe("refused");
    expect(world.site.requests).toEqual([]);
  });
});

describe("logging in", () => {
  it.each(["header", "query", "ticket"])("takes the cookies from a %s, for the owner alone", async (handOver) => {
    const world = await World.open();
    world.site.accounts.handOver = handOver;
    expect(await world.login()).toEqual({ uid: "20001", name: "小满" });
    expect(stored(world).cookies.SESSDATA).toMatch(/%2C18%2Cab\*c1$/);
    if (process.platform !== "win32") expect(statSync(fileOf(world)).mode & 0o777).toBe(0o600);
  });

  it("draws the code, and tells of the scan once", async () => {
    const world = await World.open();
    const steps = [];
    world.site.accounts.code = "waiting";
    world.clock.setTimeout(() => Object.assign(world.site.accounts, { code: "scanned" }), 5000);
    world.clock.setTimeout(() => Object.assign(world.site.accounts, { code: "confirmed" }), 11_000);
    await world.login((step) => steps.push(step));
    expect(steps).toMatchObject([{ kind: "code", drawing: expect.stringContaining("█") }, { kind: "scanned" }]);
    expect(world.site.count("poll")).toBe(6);
  });

  it.each([
    [{ code: "expired" }, /expired/],
    [{ handOver: "nothing" }, /no login/],
    [{ handOver: "ticket", ticketHost: "elsewhere.invalid" }, /no login/],
  ])("stores nothing when %j", async (state, cause) => {
    const world = await World.open();
    Object.assign(world.site.accounts, state);
    const error = await world.login().catch((error) => error);
    expect(error).toBeInstanceOf(UserError);
    expect(error.message).toMatch(cause);
    expect(existsSync(fileOf(world))).toBe(false);
  });

  it("stores nothing that the login check turns down", async () => {
    const world = await World.open();
    world.site.faultNext("nav", { code: -101 });
    await expect(world.login()).rejects.toThrow(/does not accept/);
    expect(existsSync(fileOf(world))).toBe(false);
  });

  it("can be cancelled", async () => {
    const world = await World.open();
    const cancel = new AbortController();
    world.site.accounts.code = "waiting";
    world.clock.setTimeout(() => cancel.abort(), 3000);
    await expect(world.login(undefined, cancel.signal)).rejects.toThrow(/cancelled/);
  });

  it("is taken up by a running connector, again after it expires, and on one device", async () => {
    const world = await World.start({ cookie: undefined });
    const asksForLogin = { state: "offline", fix: expect.stringContaining("login bilibili") };
    expect(world.events.status).toMatchObject(asksForLogin);
    await world.login();
    await world.pass(2000);
    expect(world.events.status).toMatchObject({ state: "online", account: { id: "bilibili:20001", name: "小满" } });

    world.site.accounts.expire();
    await world.poll();
    expect(world.events.status).toMatchObject(asksForLogin);
    const asked = world.site.requests.length;
    world.site.messages.write(ALICE, "还在吗");
    await world.poll();
    expect(world.site.requests).toHaveLength(asked);

    await world.login();
    await world.pass(2000);
    expect(world.events.texts()).toEqual(["还在吗"]);
    expect(world.site.accounts.devicesIssued).toBe(1);
  });

  it("names a cookie that is not a login, and a damaged file, without quoting them", async () => {
    const world = await World.start({ cookie: "SESSDATA=secret" });
    expect(world.events.status.problem.en).toMatch(/`cookie:`/);
    await world.login();
    writeFileSync(fileOf(world), '{"cookies":{"SESSDATA":"secret');
    await world.pass(2000);
    expect(world.events.status.problem.en).toMatch(/cannot be read/);
    expect(JSON.stringify([world.events.reports, world.logs])).not.toContain("secret");
  });

  it("takes a csrf token that is refused twice for an expired login", async () => {
    const world = await World.open();
    world.options.cookie = world.options.cookie.replace("bili_jct=", "bili_jct=0");
    await world.restart();
    const bubble = await world.hearMessage();
    expect((await world.send(bubble)).kind).toBe("not_sent");
    expect(world.events.status.state).toBe("online");
    await world.send(bubble);
    expect(world.events.status.problem.en).toMatch(/expired/);
  });
});

describe("refreshing", () => {
  it("asks once a day, whatever restarts, and never for the cookie option", async () => {
    const [world, given] = [await loggedIn(), await World.start()];
    await given.skip(DAY);
    await world.skip(DAY);
    await world.restart();
    await world.poll();
    expect([world.site.count("info"), given.site.count("info")]).toEqual([1, 0]);
  });

  it("stores the new cookies before the old ones are killed, and stays online", async () => {
    const world = await loggedIn();
    const old = stored(world);
    let atConfirm = old;
    world.site.accounts.wantsRefresh = true;
    world.site.accounts.onConfirm = () => {
      atConfirm = stored(world);
    };
    await world.skip(DAY);
    expect(world.site.accounts.loginOf(old.cookies)).toBeUndefined();
    expect(world.site.accounts.loginOf(atConfirm.cookies).token).toBe(atConfirm.refresh.token);
    expect((await world.send(await world.hearMessage())).kind).toBe("sent");
    expect(world.events.reports.map(({ state }) => state)).toEqual(["connecting", "online"]);
  });

  it("asks for a new scan when it fails, and carries on meanwhile", async () => {
    const world = await loggedIn();
    world.site.accounts.wantsRefresh = true;
    world.site.faultNext("refresh", { code: 86095 });
    await world.skip(DAY);
    expect(world.events.alerts.get("refresh").fix.en).toContain("login bilibili");
    expect(world.events.status.state).toBe("online");
    await world.login();
    await world.pass(2000);
    expect(world.events.alerts.size).toBe(0);
  });
});
