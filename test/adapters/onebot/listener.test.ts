import { describe, expect, it } from "vitest";
import { SECOND } from "../../../src/base/clock.js";
import { Failure } from "../../simulators/napcat.js";
import { RecordingEvents } from "../../support/recording-events.js";
import { bubble, connected, eventually, FRIEND, never, SELF, TOKEN, World } from "./world.js";

describe("a listening connector", () => {
  it.each(["Bearer", "Token", "query"])("takes the token as %s", async (auth) => {
    const world = await new World().start();
    await world.connect({ auth });
    expect(world.events.status).toMatchObject({
      state: "online",
      account: { id: `qq:${SELF}`, name: "阿澄" },
      since: world.clock.now(),
    });
  });

  it.each([
    ["no token", { auth: "none" }, 401],
    ["a bare Bearer", { headers: { authorization: "Bearer" } }, 401],
    ["another token", { headers: { authorization: `Bearer ${TOKEN}x` } }, 403],
  ])("refuses %s before the upgrade, and logs no token", async (_, options, status) => {
    const { qq, url, events, logs } = await new World().start();
    qq.dial(url, options);
    await eventually(() => expect(qq.wire.refusals.slice(0, 2)).toEqual([status, status]));
    expect(qq.wire.opened).toBe(0);
    expect(events.status).toMatchObject({ state: "connecting", fix: expect.stringContaining("`token:`") });
    expect(logs).toHaveLength(1);
    expect(JSON.stringify([logs, events.reports])).not.toContain(TOKEN);
  });

  it("stays online while a stranger is refused", async () => {
    const world = await connected();
    const stranger = world.simulate({ token: "wrong" }).dial(world.url);
    await eventually(() => expect(stranger.wire.refusals).toContain(403));
    expect(world.events.status.state).toBe("online");
  });

  it("works over an API and Event pair, and after it is dropped", async () => {
    const world = await new World({ dialect: "lagrange" }).start();
    await world.connect({ pair: true });
    await world.afterPass(() => world.qq.hangUp());
    world.qq.private(81001, "两条线都通吗");
    await eventually(() => expect(world.events.texts()).toEqual(["两条线都通吗"]));
    expect(await world.connector.send(bubble(FRIEND, "通的"))).toMatchObject({ kind: "sent" });
  });

  it("says so when half of a pair is missing", async () => {
    const { qq, url, events, clock } = await new World().start();
    qq.dial(url, { headers: { "x-client-role": "API" } });
    await eventually(() => expect(qq.wire.opened).toBe(1));
    await clock.advance(10 * SECOND);
    expect(events.status).toMatchObject({ state: "connecting", problem: expect.stringContaining("pair") });
  });

  it("lets a second connection replace the first", async () => {
    const world = await new World().start();
    await world.connect({ redialMs: null });
    const second = world.simulate().dial(world.url);
    await eventually(() => expect(world.qq.wire.isOpen).toBe(false));
    await world.connector.send(bubble(FRIEND, "换线了"));
    expect([world.qq.sends.length, second.sends.length]).toEqual([0, 1]);
    expect(world.events.status.state).toBe("online");
  });

  it("names the fix when its port is taken, and takes it once it is free", async () => {
    const world = new World();
    const listen = await world.address();
    const [holder] = world.create({ listen });
    const [late] = world.create({ listen });
    await holder.start(new RecordingEvents());
    await late.start(world.events);
    await world.clock.advance(5000);
    const fault = { problem: `127.0.0.1:${listen.port} is already in use.`, fix: expect.stringContaining("`listen:`") };
    expect(world.events.reports).toEqual([{ state: "connecting", ...fault }]);
    expect([...world.events.alerts.values()]).toMatchObject([fault]);
    await holder.stop();
    await eventually(async () => {
      await world.clock.advance(1000);
      expect(world.events.status).toMatchObject({ problem: expect.stringContaining("No OneBot implementation") });
    });
    expect(world.events.alerts.size).toBe(0);
    await world.connect();
    expect(world.events.status.state).toBe("online");
  });

  it("does not take a port after it was stopped while waiting for it", async () => {
    const world = new World();
    const listen = await world.address();
    const [holder, late, next] = [1, 2, 3].flatMap(() => world.create({ listen }));
    await holder.start(new RecordingEvents());
    await late.start(new RecordingEvents());
    await Promise.all([late.stop(), holder.stop()]);
    await world.clock.advance(5000);
    await next.start(world.events);
    expect(world.events.alerts.size).toBe(0);
  });

  it("refuses to exist without a token or with two transports", () => {
    const listen = { host: "127.0.0.1", port: 6199 };
    expect(() => new World().create({ listen, token: "" })).toThrow("`token:`");
    expect(() => new World().create({ listen, url: "ws://127.0.0.1:3001" })).toThrow("exactly one");
  });
});

describe("readiness", () => {
  it("waits for get_login_info, then hands over what came early, in order", async () => {
    const { qq, url, events, clock, connector } = await new World().start();
    const openedAt = clock.now();
    let answer: (value?: unknown) => void;
    qq.before = (action) => action === "get_login_info" && new Promise((resolve) => (answer = resolve));
    qq.dial(url);
    await eventually(() => expect(answer).toBeDefined());
    for (const words of ["一", "二", "三"]) qq.private(81001, words, { listed: false });
    await clock.advance(2 * SECOND);
    expect(await connector.send(bubble(FRIEND, "太早"))).toMatchObject({ kind: "not_sent" });
    expect(events.calls).toEqual(["clear", "report"]);
    answer();
    await eventually(() => expect(events.texts()).toEqual(["一", "二", "三"]));
    expect(events.calls.slice(2, 4)).toEqual(["report", "accept"]);
    expect(events.status).toMatchObject({ state: "online", since: openedAt });
    expect(qq.sends).toEqual([]);
  });

  it("does not wait for get_version_info", async () => {
    const world = await new World().start();
    world.qq.before = (action) => action === "get_version_info" && never();
    world.qq.dial(world.url);
    await world.becomes("online");
    expect(await world.connector.send(bubble(FRIEND, "在"))).toMatchObject({ kind: "sent" });
  });

  it("keeps asking an implementation that is not logged in yet", async () => {
    const world = await new World().start();
    world.qq.before = () => Promise.reject(new Failure(1200));
    world.qq.dial(world.url);
    await eventually(() => expect(world.events.status.problem.en).toContain("not logged in"));
    world.qq.before = () => {};
    await world.clock.advance(3 * SECOND);
    await world.becomes("online");
  });

  it("repeats a report that could not be stored", async () => {
    const world = await new World().start();
    world.events.diskFull = true;
    world.qq.dial(world.url);
    await eventually(() => expect(world.qq.asked("get_group_list")).toHaveLength(1));
    world.events.diskFull = false;
    await world.afterPass(() => world.clock.advance(5 * SECOND));
    expect(world.events.status.state).toBe("online");
  });
});

describe("accounts", () => {
  it("shares one port between them, each with its own token", async () => {
    const world = new World();
    const listen = await world.address();
    const [a, b] = world.create({ listen, account: "70001" }, { id: "b", listen, account: "70002", token: "other" });
    const hostB = new RecordingEvents();
    await Promise.all([a.start(world.events), b.start(hostB)]);
    const borrowed = world.simulate({ self: 70002 }).dial(world.url, { redialMs: null });
    await eventually(() => expect(borrowed.wire.refusals).toEqual([403]));

    const second = world.simulate({ self: 70002, token: "other" }).dial(world.url);
    await Promise.all([world.connect(), second.ready()]);
    world.qq.private(81001, "给一号");
    second.private(81001, "给二号");
    await eventually(() => expect([world.events.texts(), hostB.texts()]).toEqual([["给一号"], ["给二号"]]));
    expect(hostB.accepted[0].speaker.id).toBe("qq:81001");

    await a.stop();
    expect(await b.send(bubble(FRIEND, "我还在"))).toMatchObject({ kind: "sent" });
  });

  it("stays with the first that logged in, across a restart", async () => {
    const world = await connected();
    await world.disconnect();
    await world.connector.stop();
    await world.connector.start(world.events);
    const other = world.simulate({ self: 70002 }).dial(world.url);
    await eventually(() => expect(other.wire.refusals).toContain(403));
    expect(world.events.status.fix.en).toContain('`account: "70002"`');
    expect(world.events.alerts.get("wrong-account").problem.en).toContain("70002");
  });

  it("switches when `account` says so", async () => {
    const world = new World();
    world.events.bound = { id: "qq:60000", firstConnectedAt: 0 };
    await world.start({ account: String(SELF) });
    await world.connect();
    expect(world.events.bound.id).toBe(`qq:${SELF}`);
  });

  it("believes get_login_info over the header, and keeps the good link meanwhile", async () => {
    const world = await connected();
    const impostor = world.simulate({ self: 70002 });
    impostor.before = (action) => action === "get_login_info" && impostor.private(81001, "别人的消息");
    impostor.dial(world.url, { headers: { "x-self-id": String(SELF) }, redialMs: null });
    await eventually(() => expect(world.events.alerts.has("wrong-account")).toBe(true));
    expect(world.events.accepted).toEqual([]);
    expect(await world.connector.send(bubble(FRIEND, "照常"))).toMatchObject({ kind: "sent" });
    expect(world.qq.wire.opened).toBe(1);
  });
});
