import { sql } from "kysely";
import { describe, expect, it } from "vitest";
import { HOUR, MINUTE } from "../../../src/base/clock.js";
import { StoreDamaged, Unwritable } from "../../../src/store/faults.js";
import { claimLease } from "../../../src/store/work.js";
import { say } from "../../simulators/model.js";
import { later } from "../../support/stand-ins.js";
import { startWorld, type World } from "../../support/world.js";

const limitPages = (world: World, pages) => sql.raw(`pragma max_page_count = ${pages}`).execute(world.store.db);
const long = (world: World) => world.message("private", 2, 2, "长".repeat(5000));

/** As the bridge runs it, with an owner and a webhook. */
async function startBridge() {
  const world = await startWorld({ owners: [9], persona: { language: "en" } });
  const posted = [];
  world.webhook = { post: async ({ text }) => posted.push(text) && null };
  await world.crash();
  const connectors = [world.qq.connector()];
  await world.start({ connectors, role: { kind: "shared", connectors, isWorker: true } });
  return { world, posted };
}

describe.skipIf(process.env.TEST_DATABASE_URL)("a full disk", () => {
  it("refuses messages loudly, keeps a paid answer until there is room, and corrupts nothing", async () => {
    const world = await startWorld();
    const answer = later();
    world.model.next(answer);
    await world.private(1, "在吗");
    await limitPages(world, 1);
    const message = long(world);
    await expect(world.hear(message)).rejects.toThrow("Free some space");
    answer.give(say("答".repeat(1400)));
    await world.pass(MINUTE);
    expect(world.engine.fault.problem.en).toContain("full");
    expect(world.logs.filter(({ level }) => level === "error")).toMatchObject([
      { message: expect.stringContaining("NOT being accepted") },
    ]);
    expect(world.qq.texts).toEqual([]);

    await limitPages(world, 1_000_000);
    await world.pass(20_000);
    expect([world.model.calls.length, world.qq.texts.length, world.engine.fault]).toEqual([1, 1, null]);
    expect(await world.hear(message)).toMatchObject({ status: "pending" });
    expect((await sql`pragma integrity_check`.execute(world.store.db)).rows).toEqual([{ integrity_check: "ok" }]);
  });

  it("does not pay again for an answer whose commit was undone along with the renewal of its lease", async () => {
    const world = await startWorld();
    const answer = later();
    world.model.next(answer);
    await world.private(1, "在吗");
    await world.pass(1500);
    await limitPages(world, 1);
    answer.give(say("在的"));
    // Within one turn of the event loop, so that the answer, the renewal and the message share a commit.
    await world.clock.advance(500, async () => {
      for (let step = 0; step < 100; step++) await null;
    });
    await expect(world.hear(long(world))).rejects.toThrow("Free some space");
    await limitPages(world, 1_000_000);
    await world.pass(5000);
    expect([world.model.calls.length, world.qq.texts]).toEqual([1, ["在的"]]);
  });

  it("does not take over work whose holder could not renew its lease", async () => {
    const world = await startWorld();
    await world.private(1, "在吗");
    const theirs = { holder: "other", leaseUntil: world.clock.now() + 3000, dueAt: 0 };
    await world.store.write((db) => db.updateTable("work").set(theirs).where("kind", "=", "outbox").execute());
    const holder = async () => (await world.rows("work")).find(({ kind }) => kind === "outbox").holder;
    await limitPages(world, 1);
    await expect(world.hear(long(world))).rejects.toThrow();
    await world.pass(MINUTE);
    await limitPages(world, 1_000_000);
    expect(await world.engine.run((tx) => claimLease(tx, "outbox", "qq:private:1"))).toBe(false);
    await world.pass(20_000);
    expect(await holder()).toBeNull();
  });

  it("stays a fault while nothing is written, and is told once to the owner and the webhook", async () => {
    const { world, posted } = await startBridge();
    world.qq.fate = () => (world.qq.attempts.length === 1 ? { kind: "not_sent" } : { kind: "unknown" });
    await limitPages(world, 1);
    await expect(world.hear(long(world))).rejects.toThrow();
    await world.pass(5 * MINUTE);
    expect(world.engine.fault.cause).toBe("store:unavailable");
    const words = expect.stringMatching(/NOT being accepted.*full.*Free some space/);
    expect(world.qq.attempts).toMatchObject([1, 2].map(() => ({ chat: { kind: "private", peer: "9" }, text: words })));
    expect(posted).toEqual([words]);

    await limitPages(world, 1_000_000);
    await world.pass(20_000);
    await world.skip(2 * HOUR);
    await sql`pragma query_only = on`.execute(world.store.db);
    await expect(world.hear(long(world))).rejects.toThrow("writable");
    await world.pass(2000);
    expect([world.qq.attempts.length, posted.length]).toEqual([3, 2]);
  });
});

it("damage is told once and kept, and does not take down the writes that share its commit", async () => {
  const { world, posted } = await startBridge();
  const hearing = world.private(1, "在吗");
  await expect(world.engine.run(() => Promise.reject(new StoreDamaged("The store", "bad page")))).rejects.toThrow();
  expect(await hearing).toMatchObject({ status: "pending" });
  await world.pass(2 * MINUTE);
  const words = expect.stringMatching(/damaged: bad page.*restore/);
  expect([world.qq.texts, posted, await world.alerts()]).toEqual([["嗯", words], [words], ["store:damaged"]]);
});

it("a fault is told once though it comes and goes for hours, and to an owner whose account was long offline", async () => {
  const { world, posted } = await startBridge();
  const refuse = () => world.engine.run(() => Promise.reject(new Unwritable("The store", "full"))).catch(() => {});
  let isUp = false;
  const arrived = [];
  world.qq.fate = (outgoing) => ({ kind: isUp && arrived.push(outgoing) ? "unknown" : "not_sent" });
  for (let minute = 0; minute < 150; minute++) {
    isUp = minute > 40;
    await refuse();
    await world.pass(1000);
    world.clock.jump(MINUTE);
    await world.pass(1000);
  }
  expect([arrived.length, posted.length]).toEqual([1, 1]);
  expect(world.qq.attempts.length).toBeLessThan(10);
});

it("a chat whose sends need a spoilt page holds up no other, and is tried again at the next start", async () => {
  const world = await startWorld({ pacing: true }, ({ qq }) => {
    qq.takeSlot = ({ peer }) => {
      if (peer === "1") throw new StoreDamaged("The store", "bad page");
      return null;
    };
  });
  await world.private(1, "在吗");
  await world.pass(2000);
  expect((await world.status()).waiting).toEqual({ error: 1 });
  await world.private(2, "在吗");
  await world.pass(3000);
  world.qq.takeSlot = () => null;
  await world.restart();
  await world.pass(3000);
  expect(world.qq.attempts.map(({ chat }) => chat.peer)).toEqual(["2", "1"]);
});

it("a journal that finds the disk full refuses its change as the store would", async () => {
  const world = await startWorld();
  const error = Object.assign(new Error("ENOSPC: no space left on device, write"), { code: "ENOSPC" });
  await expect(world.engine.run(() => Promise.reject(error))).rejects.toThrow(/ENOSPC.*Free some space/);
  expect(world.engine.fault.cause).toBe("store:unavailable");
});
