import { describe, expect, it } from "vitest";
import { MAX_WAITING } from "../../../adapters/qq-official/backlog.js";
import { MAX_FRAME_BYTES, MAX_PAYLOAD_BYTES } from "../../../adapters/qq-official/link.js";
import { HOUR, MINUTE, SECOND } from "../../../src/base/clock.js";
import { AUDITS, MESSAGES } from "../../simulators/qq-official-gateway.js";
import { eventually, GROUP, SELF, World } from "./world.js";

const lostSession = (world) => world.logs.filter(({ text }) => text.includes("cannot be resumed"));

describe("connecting", () => {
  it("identifies, and reports the bot's account", async () => {
    const { events, qq, clock } = await World.online();
    expect(events.status).toEqual({ state: "online", account: { id: SELF, name: "小桥" }, since: clock.now() });
    expect(qq.gateway.identifies).toMatchObject([{ intents: MESSAGES | AUDITS }]);
  });

  it("names the fix for a wrong secret, and for an address that is not allowed", async () => {
    const world = await World.create();
    await world.restart({ secret: "wrong" });
    await world.reaches("offline", "AppID or secret");
    world.qq.allowsAddress = false;
    await world.restart();
    await world.reaches("offline", "allow-list");
    world.qq.allowsAddress = true;
    await world.clock.advance(SECOND);
    await world.reaches("online");
  });

  it("does without review results if the bot may not have them, and stops if it may not have messages", async () => {
    const world = await World.create();
    world.qq.gateway.grantedIntents = 0;
    await world.restart();
    await world.reaches("connecting", "without review results");
    await world.clock.advance(SECOND);
    await world.reaches("offline", "may not hear");
    world.qq.gateway.grantedIntents = MESSAGES;
    await world.restart();
    await world.reconnects("without review results");
  });

  it("waits twice as long after each failure, up to two minutes", async () => {
    const world = await World.create();
    world.qq.gateway.refusesWith = 4900;
    const times = [];
    const report = world.events.report;
    world.events.report = (status) => report(status).then(() => times.push(world.clock.now()));
    await world.restart();
    for (const [done, seconds] of [1, 2, 4, 8, 16, 32, 64, 120, 120].entries()) {
      await eventually(() => expect(times).toHaveLength(done + 2));
      const waits = [];
      const setTimeout = world.clock.setTimeout;
      world.clock.setTimeout = (run, ms) => waits.push(ms) && setTimeout(run, ms);
      await world.clock.advance(seconds * SECOND - 1);
      expect(waits).toEqual([]);
      await world.clock.advance(1);
      world.clock.setTimeout = setTimeout;
    }
    await eventually(() => expect(world.qq.gateway.identifies).toHaveLength(10));
  });

  it("stops while it is still dialling, and starts again", async () => {
    const world = await World.create();
    await world.restart();
    await world.connector.stop();
    await world.reaches("connecting", "stopped");
    await world.connector.start(world.events);
    await world.reaches("online");
  });
});

describe("when the connection ends", () => {
  it.each([
    ["a drop", (gateway) => gateway.drop()],
    ["op 7", (gateway) => gateway.askToReconnect()],
    ["4008", (gateway) => gateway.closeWith(4008)],
    ["4009", (gateway) => gateway.closeWith(4009)],
  ])("resumes after %s, and hears what it missed", async (_, end) => {
    const world = await World.online();
    await world.hears("before");
    end(world.qq.gateway);
    world.qq.write("meanwhile");
    await world.reconnects();
    expect(world.events.accepted).toHaveLength(2);
    expect(world.events.texts()).toEqual(["before", "meanwhile"]);
    expect(world.qq.gateway.identifies).toHaveLength(1);
    expect(lostSession(world)).toEqual([]);
  });

  it.each([
    ["op 9", (gateway) => gateway.invalidateSession()],
    ["4006", (gateway) => gateway.closeWith(4006)],
    ["4913", (gateway) => gateway.closeWith(4913)],
    ["a frame too large to receive", (gateway) => gateway.sendRaw(Buffer.alloc(MAX_PAYLOAD_BYTES + 1))],
  ])("identifies after %s, and says that messages may be missing", async (_, end) => {
    const world = await World.online();
    end(world.qq.gateway);
    await world.reconnects();
    await world.hears("after");
    expect(world.qq.gateway.resumes).toEqual([]);
    expect(lostSession(world)).toHaveLength(1);
  });

  it.each([4001, 4014, 4914, 4915])("stops and alerts after %i", async (code) => {
    const world = await World.online();
    world.qq.gateway.closeWith(code);
    await world.reaches("offline", `close code ${code}`);
    world.qq.expireTokens();
    await world.clock.advance(3 * HOUR);
    expect(world.events.status.problem.en).toContain(code);
    expect(world.qq.tokenRequests).toBe(1);
  });

  it("gives a session up when three resumes are refused", async () => {
    const world = await World.online();
    world.qq.dropSocket();
    await world.reaches("connecting");
    for (const [at, code] of [4009, 4008, 4009].entries()) {
      world.qq.gateway.refusesWith = code;
      await world.clock.advance(2 ** at * SECOND);
      await world.reaches("connecting", `close code ${code}`);
    }
    world.qq.gateway.refusesWith = undefined;
    await world.reconnects("ended", 8 * SECOND);
    expect(world.qq.gateway.identifies).toHaveLength(2);
  });

  it("keeps beating while it is answered, and resumes once it is not", async () => {
    const world = await World.online({}, { heartbeatMs: MINUTE });
    for (const beats of [1, 2, 3]) {
      world.qq.gateway.acksHeartbeats = beats < 3;
      await world.clock.advance(MINUTE);
      await eventually(() => expect(world.qq.gateway.heartbeats).toHaveLength(beats));
      await world.hears("this follows the ack");
    }
    await world.clock.advance(MINUTE);
    await world.reconnects("heartbeat");
    expect(world.qq.gateway.heartbeats).toEqual([1, 2, 3]);
    expect(world.qq.gateway.resumes).toHaveLength(1);
  });
});

describe("the resume point", () => {
  it("outlives a restart, with the bot's name", async () => {
    const world = await World.online();
    await world.hears("before");
    await world.connector.stop();
    world.qq.write("meanwhile");
    await world.restart();
    await world.reaches("online");
    expect(world.events.status.account.name).toBe("小桥");
    expect(world.events.texts()).toEqual(["before", "meanwhile"]);
    expect(world.qq.gateway.resumes).toMatchObject([{ session_id: "session-1", seq: 2 }]);
  });

  it("is dropped if QQ has forgotten it, or if it was another app's", async () => {
    const world = await World.online();
    world.qq.gateway.forgetSession();
    await world.restart();
    await world.reconnects("refused the session");
    expect(lostSession(world)).toHaveLength(1);
    world.events.bound.id = "qq-official:555";
    await world.restart();
    await world.reaches("online");
    expect(world.qq.gateway.resumes).toHaveLength(1);
  });

  it("does not pass a rejected message, though a later one is stored, and moves once the store recovers", async () => {
    const world = await World.online();
    const accept = world.events.accept;
    world.events.accept = (message) => (message.segments[0].text === "one" ? Promise.reject("full") : accept(message));
    world.qq.write("one");
    world.qq.write("two");
    await eventually(async () => {
      await world.clock.advance(5 * SECOND);
      expect(world.events.texts()).toEqual(["two"]);
    });
    expect(world.storedSeq).toBe(1);
    world.events.accept = accept;
    await world.clock.advance(5 * SECOND);
    expect(world.events.texts()).toEqual(["two", "one"]);
    expect(world.storedSeq).toBe(3);
  });

  it("has QQ replay what a full disk had refused when the bridge stopped", async () => {
    const world = await World.online();
    world.events.diskFull = true;
    world.qq.write("refused");
    await eventually(() => expect(world.logs).toHaveLength(1));
    await world.connector.stop();
    world.events.diskFull = false;
    await world.restart();
    await eventually(() => expect(world.events.texts()).toEqual(["refused"]));
  });

  it("hangs up when the store is far behind, and loses nothing", async () => {
    const world = await World.online();
    const unlock = world.events.lock();
    for (let n = 0; n < MAX_WAITING + 20; n++) world.qq.write(`${n}`);
    await eventually(() => expect(world.qq.gateway.isConnected).toBe(false));
    expect(world.storedSeq).toBe(1);
    unlock();
    await world.reconnects("too far behind");
    expect(world.events.accepted).toHaveLength(MAX_WAITING + 20);
  });
});

describe("hearing", () => {
  it("skips only what it cannot decode", async () => {
    const world = await World.online();
    for (const frame of ["{", "null", "[".repeat(1e5) + "]".repeat(1e5)]) world.qq.gateway.sendRaw(frame);
    world.qq.write("x".repeat(MAX_FRAME_BYTES));
    world.qq.write("from nobody", { fields: { author: {} } });
    world.qq.gateway.dispatch("SOMETHING_NEW", {});
    await world.hears("fine");
    expect(world.events.texts()).toEqual(["fine"]);
    expect(world.events.badInputs).toBe(5);
    await eventually(() => expect(world.storedSeq).toBe(5));
  });

  const [ALL, AT] = ["GROUP_MESSAGE_CREATE", "GROUP_AT_MESSAGE_CREATE"];
  it.each([{ as: [ALL, AT] }, { as: [AT, ALL] }, { as: [ALL, AT], fields: { mentions: undefined } }])(
    "takes the first copy of a mention as addressed: %j",
    async (writing) => {
      const world = await World.online();
      expect(await world.hears("在吗", { group: GROUP.peer, ...writing })).toMatchObject({ isAddressed: true });
    },
  );

  it("takes an unexplained mention as group talk if no at-event follows", async () => {
    const world = await World.online();
    world.qq.write("<@B0B> 在吗", { group: GROUP.peer, at: false, fields: { mentions: undefined } });
    await eventually(async () => {
      await world.clock.advance(SECOND);
      expect(world.events.accepted).toMatchObject([{ isAddressed: false }]);
    });
  });
});
