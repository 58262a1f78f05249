import { describe, expect, it } from "vitest";
import { resume } from "../../../adapters/bilibili/connector.js";
import { filesOf } from "../../../adapters/bilibili/files.js";
import { Http } from "../../../adapters/bilibili/http.js";
import { LOGIN_CHECK } from "../../../adapters/bilibili/identity.js";
import { pollMs } from "../../../adapters/bilibili/options.js";
import { Pauses } from "../../../adapters/bilibili/pauses.js";
import { Restraint } from "../../../adapters/bilibili/restraint.js";
import { DAY, FOREVER, HOUR, MINUTE } from "../../../src/base/clock.js";
import { ALICE, WITH_ALICE, World } from "./world.js";

describe("politeness", () => {
  it("keeps polls above their floors", () => {
    const seconds = (options) => (["private", "comments"] as const).map((kind) => pollMs(options, kind) / 1000);
    expect([{}, { pollSeconds: 1 }, { pollSeconds: 1, origin: "http://127.0.0.1:1" }].map(seconds)).toEqual([
      [60, 120],
      [20, 60],
      [1, 1],
    ]);
  });

  it("makes one request at a time, spaced, under the one agent", async () => {
    const world = await World.open({ userAgent: "Mozilla/5.0 (mine)" });
    const http = new Http(world.options, world.clock, 1000);
    const start = world.clock.now();
    await world.during(Promise.all([1, 2, 3].map(() => http.ask(() => ({ ...LOGIN_CHECK, cookies: {} })))));
    await http.close();
    expect(world.site.requests.map(({ at, headers }) => [at - start, headers["user-agent"]])).toEqual(
      [0, 1000, 2000].map((ms) => [ms, "Mozilla/5.0 (mine)"]),
    );
  });

  it("spaces each surface's sends by its own measure, also across a restart", () => {
    const { ports, clock } = new World();
    const start = () => new Restraint(ports, new Pauses(filesOf(ports.folder, "bilibili"), ports));
    const slots = (restraint) => ["private", "comments", "live"].map((kind) => restraint.takeSlot({ kind, peer: "1" }));
    const running = start();
    clock.jump(MINUTE);
    const spaced = [5000, 30_000, 5000].map((ms) => clock.now() + ms);
    expect(slots(running)).toEqual([null, null, null]);
    expect(slots(running)).toEqual(spaced);
    expect(slots(start())).toEqual(spaced);
  });
});

describe("a pause of all calls", () => {
  it.each([
    [{ code: -412 }, [60, 120]],
    [{ status: 412, text: "<html>" }, [60]],
    [{ code: -509 }, [10, 20, 40, 60, 60]],
    [{ code: -799 }, [10]],
    [{ status: 429, text: "" }, [10]],
    [{ code: -352 }, [30, 30]],
    [{ code: 0, data: { v_voucher: "v" } }, [30]],
  ])("after %j lasts %j minutes, whatever restarts", async (fault, lengths) => {
    const world = await World.start({ comments: false });
    for (const minutes of lengths) {
      // A failed risk check is tried once more.
      for (let left = lengths[0] === 30 ? 2 : 1; left > 0; left--) world.site.faultNext("new_sessions", fault);
      await world.restart();
      const asked = world.site.requests.length;
      await world.restart();
      await world.skip(minutes * MINUTE - 5000);
      expect(world.events.status).toMatchObject({ state: "offline", problem: expect.stringContaining("paused") });
      expect(world.site.requests).toHaveLength(asked);
      await world.pass(6000);
      expect(world.events.status.state).toBe("online");
    }
  });

  it("is followed by slower polls, until a quiet hour has passed", async () => {
    const world = await World.start({ comments: false });
    const pollsIn = async (ms) => {
      const before = world.site.count("new_sessions");
      await world.pass(ms);
      return world.site.count("new_sessions") - before;
    };
    world.site.faultNext("new_sessions", { code: -509 });
    await world.poll();
    await world.skip(10 * MINUTE);
    expect(await pollsIn(4 * MINUTE)).toBe(2);
    await world.skip(HOUR);
    expect(await pollsIn(4 * MINUTE)).toBe(4);
  });
});

describe("a pause of sends", () => {
  it("holds private messages for a day when the quota is spent, and spends no turn on them", async () => {
    const world = await World.start();
    const comment = await world.hearComment();
    const bubble = await world.hearMessage();
    const until = world.clock.now() + DAY;
    world.site.faultNextSend({ code: 21046 });
    await world.send(bubble);
    await resume(world.options, world.ports);
    await world.restart();
    world.site.messages.write(7, "你好");
    await world.poll();
    expect(Object.fromEntries(world.events.silences)).toEqual({ [`private:${ALICE.uid}`]: until, "private:7": until });
    expect(world.events.calls.lastIndexOf("silence")).toBeLessThan(world.events.calls.lastIndexOf("accept"));
    expect([...world.events.alerts.keys()]).toEqual(["quota"]);
    expect(world.connector.takeSlot(WITH_ALICE)).toBe(until);
    expect((await world.send(bubble)).kind).toBe("not_sent");
    expect((await world.send(comment)).kind).toBe("sent");

    await world.skip(DAY);
    expect([world.events.silences.size, world.events.alerts.size]).toEqual([0, 0]);
    expect((await world.send(bubble)).kind).toBe("sent");
  });

  it.each([{ code: 12015 }, { code: -105 }, { code: 0, data: { rpid: 0, need_captcha: true } }])(
    "holds comments after %j until the operator resumes",
    async (fault) => {
      const world = await World.start();
      const bubble = await world.hearComment();
      await resume(world.options, world.ports);
      await world.pass(2000);
      world.site.faultNextSend(fault);
      await world.send(bubble);
      await world.restart();
      await world.skip(DAY);
      expect([...world.events.silences.values()]).toEqual([FOREVER]);
      expect(world.events.alerts.get("captcha").fix.en).toContain("resume bilibili");
      expect(world.connector.takeSlot(bubble.chat)).toBe(world.clock.now() + 10_000);
      expect(world.connector.takeSlot(WITH_ALICE)).toBeNull();

      await resume(world.options, world.ports);
      await world.pass(2000);
      expect([world.events.silences.size, world.events.alerts.size]).toEqual([0, 0]);
      expect((await world.send(bubble)).kind).toBe("sent");
    },
  );

  it.each([-102, 21015, -108, -110, -113])("stops all sends after %i, but goes on listening", async (code) => {
    const world = await World.start();
    const bubble = await world.hearMessage();
    world.site.faultNextSend({ code });
    await world.send(bubble);
    await world.restart();
    const comment = await world.hearComment();
    expect(world.events.status).toMatchObject({ state: "offline", fix: expect.stringContaining("resume bilibili") });
    expect((await world.send(comment)).kind).toBe("not_sent");
    await resume(world.options, world.ports);
    await world.pass(2000);
    expect(world.events.status.state).toBe("online");
  });

  it("silences a chat whose reply was already waiting when a pause began", async () => {
    const world = await World.start();
    const bubble = await world.hearMessage();
    world.site.faultNextSend({ code: 21046 });
    await world.send(bubble);
    world.connector.takeSlot({ kind: "private", peer: "30002" });
    await world.pass(2000);
    expect(world.events.silences.size).toBe(2);
  });

  it("waits a minute after sending too fast", async () => {
    const world = await World.start();
    const bubble = await world.hearMessage();
    world.site.faultNextSend({ code: 21020 });
    await world.send(bubble);
    expect(world.connector.takeSlot(WITH_ALICE)).toBe(world.clock.now() + MINUTE);
  });
});

describe("trouble in one chat", () => {
  it("whose history cannot be read keeps no other from being heard, and loses nothing", async () => {
    const world = await World.start();
    world.site.unreadable.add("7");
    world.site.messages.write(7, "读不到");
    world.site.messages.write(ALICE, "在吗");
    await world.poll();
    expect([world.events.texts(), world.events.status.state]).toEqual([["在吗"], "online"]);
    world.site.unreadable.clear();
    await world.poll();
    expect(world.events.texts()).toEqual(["在吗", "读不到"]);
  });

  it("that refuses a send, or loses its answer, holds back no other", async () => {
    const world = await World.start({ rooms: ["880001"] });
    const [comment, message] = [await world.hearComment(), await world.hearMessage()];
    const danmaku = world.bubble("晚上好", { kind: "live", peer: "880001" });
    const troubles = [
      [message, [21047, 25003, 25005, 4242]],
      [comment, [12002, 12003, 12016, 12035, 12051, -404]],
      [danmaku, [1003, 10031]],
    ] as const;
    for (const [bubble, codes] of troubles) {
      for (const fault of [...codes.map((code) => ({ code })), "drop" as const]) {
        world.site.faultNextSend(fault);
        expect((await world.send(bubble)).kind).not.toBe("sent");
        await world.pass(2000);
        const slot = world.connector.takeSlot({ ...bubble.chat, peer: "7" });
        expect([fault, slot, world.events.status.state]).toEqual([fault, null, "online"]);
      }
    }
    expect([...world.events.silences.keys()]).toEqual(["live:880001"]);
  });
});

describe("an outage", () => {
  it("is reported, and what came during it is heard afterwards", async () => {
    const world = await World.start();
    await world.site.close();
    world.site.messages.write(ALICE, "断网时");
    await world.poll();
    expect(world.events.status.state).toBe("connecting");
    await world.site.listen();
    await world.poll();
    expect([world.events.status.state, world.events.texts()]).toEqual(["online", ["断网时"]]);
  });

  it("of one feed backs off alone", async () => {
    const world = await World.start({ pollSeconds: 1 });
    for (let left = 9; left > 0; left--) world.site.faultNext("at", { status: 500, text: "" });
    await world.pass(40_000);
    const times = world.site.requests.filter(({ name }) => name === "at").map(({ at }) => at);
    expect(times.slice(1).map((at, index) => at - times[index])).toEqual([1000, 5000, 10_000, 20_000]);
    expect([world.site.count("reply"), world.events.status.state]).toEqual([41, "online"]);
  });
});
