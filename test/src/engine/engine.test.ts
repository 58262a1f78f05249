import { describe, expect, it } from "vitest";
import { HOUR, MINUTE } from "../../../src/base/clock.js";
import { nextLocal } from "../../../src/base/local-time.js";
import { verbatim } from "../../../src/base/text.js";
import { StoreUnavailable } from "../../../src/store/faults.js";
import { say } from "../../simulators/model.js";
import { later } from "../../support/stand-ins.js";
import { startWorld } from "../../support/world.js";

describe("closing", () => {
  it("lets a call in flight finish and sends its answer", async () => {
    const world = await startWorld();
    const answer = later();
    world.model.next(answer);
    await world.private(1, "在吗");
    const closed = world.engine.close();
    await world.pass(3000);
    answer.give(say("在的"));
    await world.pass(100);
    await closed;
    expect(world.qq.texts).toEqual(["在的"]);
  });

  it("gives up on a hung call and a hung send within 8 s, and the next start resumes only the call", async () => {
    const world = await startWorld();
    world.qq.fate = () => later();
    world.model.next(say("悬着"), later(), say("补上"));
    await world.private(1, "一");
    await world.private(2, "二");
    const closed = world.engine.close();
    await world.pass(8000);
    await closed;
    world.qq.fate = () => undefined;
    await world.restart();
    expect(world.qq.texts).toEqual(["悬着", "补上"]);
    expect((await world.status()).outbox).toMatchObject({ unknown: 1, delivered: 1 });
  });

  it("lets go of the account even if the store cannot be read", async () => {
    const world = await startWorld();
    await world.crash();
    const store = { ...world.store };
    await world.start({ store });
    await world.engine.idle();
    Object.defineProperty(store, "db", {
      get() {
        throw new StoreUnavailable(verbatim("The server is away."));
      },
    });
    await world.engine.close();
    expect(await world.rows("connectors")).toMatchObject([{ holder: null }]);
  });
});

describe("leases", () => {
  it("pass a dead process's work to the next within 5 s", async () => {
    const world = await startWorld();
    await world.engine.close();
    await world.start({ soleName: undefined });
    world.model.next(later());
    await world.private(1, "在吗");
    await world.pass(MINUTE);
    await world.crash();
    await world.start({ soleName: undefined });
    await world.pass(5000);
    expect(world.qq.texts).toEqual(["嗯"]);
  });

  it("leave a reply to the account's new holder, even if the old one met it first", async () => {
    const world = await startWorld();
    await world.engine.close();
    await world.start({ soleName: undefined });
    const answer = later();
    world.model.next(answer);
    await world.private(1, "在吗");
    await world.store.write((db) => db.updateTable("connectors").set({ holder: "next" }).execute());
    answer.give(say("在的"));
    await world.settle();
    await world.pass(1000);
    const outbox = (await world.rows("work")).find(({ kind }) => kind === "outbox");
    expect([world.qq.texts, outbox.waitingFor, outbox.dueAt <= world.clock.now()]).toEqual([[], null, true]);
  });

  it("discard the answer of a worker that has lost its own, and still record its call", async () => {
    const world = await startWorld();
    const answer = later();
    world.model.next(answer);
    await world.private(1, "在吗");
    await world.store.write((db) => db.updateTable("work").set({ holder: "other" }).execute());
    answer.give(say("迟到的"));
    await world.settle();
    expect(await world.status()).toMatchObject({
      messages: { pending: 1 },
      outbox: { pending: 0, delivered: 0 },
      usage: { calls: 1, unobserved: 0 },
    });
  });

  it("outlast a suspend, so that a slow call is not paid for twice", async () => {
    const world = await startWorld();
    const answer = later();
    world.model.next(answer);
    await world.private(1, "在吗");
    await world.skip(HOUR);
    answer.give(say("醒了"));
    await world.pass(5000);
    expect([world.model.calls.length, world.qq.texts]).toEqual([1, ["醒了"]]);
  });
});

it.each([
  ["2026-03-02T15:59:00Z", 0, "Asia/Shanghai", "2026-03-02T16:00:00Z"],
  ["2026-03-02T16:00:00Z", 0, "Asia/Shanghai", "2026-03-03T16:00:00Z"],
  ["2026-03-08T05:30:00Z", 0, "America/New_York", "2026-03-09T04:00:00Z"],
  ["2026-03-02T00:00:00Z", 23 * 60, "Asia/Kathmandu", "2026-03-02T17:15:00Z"],
])("after %s, local minute %i in %s comes at %s", (after, minute, zone, expected) => {
  expect(nextLocal(minute, Date.parse(after), zone)).toBe(Date.parse(expected));
});
