import { describe, expect, it } from "vitest";
import { MINUTE, SECOND } from "../../../src/base/clock.js";
import { forget } from "../../../src/forget/forget.js";
import { pendingConversations } from "../../../src/reports/owed.js";
import { listen, say } from "../../simulators/model.js";
import { onEachDatabase } from "../../support/databases.js";
import { later } from "../../support/stand-ins.js";
import { startWorld } from "../../support/world.js";

const [FRIEND, OWNER] = [1, 9];
const strangers = (count) => Array.from({ length: count }, (_, n) => 100 + n);
/** A minute is 16 sends, or 8 turns. */
const PACED = { pacing: true, outbox: { spacingMs: 3000 } };

async function withFriend(settings) {
  const world = await startWorld({ owners: [OWNER], ...settings });
  await world.private(FRIEND, "在吗");
  await world.pass(5 * SECOND);
  return world;
}

/** Whom the persona's own words went to, in order, after the friend's first answer. */
const answered = ({ qq }) =>
  qq.attempts.flatMap(({ chat, text }) => (text.startsWith("⚠") ? [] : Number(chat.peer))).slice(1);

async function arrive(world, users) {
  for (const user of users) {
    world.clock.jump(1);
    await world.private(user, `我是${user}`);
  }
}

onEachDatabase(() => {
  it("a crowd is paid for only as fast as it is sent to, waits in sight, and is all answered in order", async () => {
    const world = await withFriend(PACED);
    await arrive(world, strangers(30));
    await world.pass(2 * SECOND);
    const paid = world.model.calls.length - 1;
    expect(paid).toBeLessThanOrEqual(17);
    expect(await world.status()).toMatchObject({ waiting: { crowd: 30 - paid }, alerts: [{ cause: "crowd:qq" }] });
    expect(await pendingConversations(world.store, 0, 1)).toMatchObject([{ waitingFor: "crowd" }]);

    const before = answered(world).length;
    await arrive(world, [FRIEND, OWNER]);
    await world.pass(10 * SECOND);
    expect(answered(world).slice(before, before + 2)).toEqual([OWNER, FRIEND]);

    await world.restart();
    await world.live(2 * MINUTE);
    expect(answered(world).filter((user) => user >= 100)).toEqual(strangers(30));
    expect(world.model.calls).toHaveLength(33);
    expect(await world.status()).toMatchObject({ messages: { pending: 0 }, alerts: [] });
  }, 60_000);
});

it("a busy model takes owners first, then those answered before, then strangers, even without pacing", async () => {
  const world = await withFriend({});
  const slow = later();
  world.model.script = () => slow;
  await arrive(world, [...strangers(7), FRIEND, OWNER]);
  await world.group(500, 200, "小满");
  await world.group(500, OWNER, "小满 我是群里的主人");
  slow.give();
  await world.settle();
  const order = world.model.calls.slice(5).map(({ prompt }) => prompt.match(/我是(\d+|群里的主人)/)[1]);
  expect(order).toEqual([OWNER, "群里的主人", FRIEND, 104, 105, 106].map(String));
});

describe("a stranger's turn", () => {
  it("counts replies that are still being written", async () => {
    const world = await withFriend({ pacing: true, outbox: { spacingMs: 12_000 } });
    world.model.script = () => later();
    await arrive(world, strangers(4));
    await world.pass(5 * SECOND);
    expect(world.model.calls).toHaveLength(1 + 2);
  });

  it("does not wait for what a muted group holds", async () => {
    const world = await withFriend({ pacing: true, outbox: { spacingMs: 24_000 } });
    world.model.next(say("一", "二", "三"));
    await world.group(500, FRIEND, "小满");
    await world.qq.events.silence({ kind: "group", peer: "500" }, world.clock.now() + 9 * MINUTE);
    await arrive(world, [100]);
    await world.live(MINUTE);
    expect(answered(world)).toEqual([100]);
  });

  it("goes by the platform's own pace for that kind of chat, and not by another kind's queue", async () => {
    const world = await startWorld({}, ({ qq }) => {
      const connector = qq.connector();
      qq.connector = () => ({ ...connector, spacingMs: { private: 30 * SECOND, group: 0 } });
      qq.takeSlot = ({ kind }) => (kind === "private" ? qq.clock.now() + 30 * SECOND : null);
    });
    await arrive(world, strangers(5));
    await world.group(500, 200, "小满");
    expect([world.model.calls.length, world.qq.attempts]).toMatchObject([2 + 1, [{ chat: { kind: "group" } }]]);
  });
});

it.each([
  ["answered in a group", true, (world) => world.group(500, 2, "小满")],
  ["only listened to", false, (world) => world.model.next(listen()) ?? world.private(2, "喂")],
  [
    "answered and then forgotten",
    false,
    async (world) => {
      await world.private(2, "喂");
      await world.pass(10 * SECOND);
      await world.command((tx) => forget(tx, { person: "qq:2" }));
    },
  ],
])("someone who was %s goes before a crowd: %s", async (_, goesFirst, meet) => {
  const world = await withFriend(PACED);
  await meet(world);
  await world.pass(10 * SECOND);
  await arrive(world, [...strangers(18), 2]);
  expect(world.model.last.prompt.includes("我是2")).toBe(goesFirst);
});

it("so many acquaintances that their replies would go stale wait too", async () => {
  const world = await startWorld();
  await arrive(world, strangers(12));
  await world.restart({ pacing: true, outbox: { spacingMs: 10_000, deadlineMinutes: 1.5 } });
  await arrive(world, strangers(12));
  await world.live(3 * MINUTE);
  expect([world.model.calls.length, (await world.status()).outbox]).toMatchObject([
    24,
    { delivered: 24, cancelled: 0 },
  ]);
});

it.each([
  ["a crash", (world) => world.crash().then(() => world.start())],
  ["pacing being turned off", (world) => world.restart({ pacing: false })],
  [
    "the account being offline for longer than a reply keeps",
    async (world) => {
      await world.qq.offline();
      await world.skip(20 * MINUTE);
      await world.pass(5 * SECOND);
      await world.qq.online();
    },
  ],
  [
    "a sleep",
    async (world) => {
      world.model.next({ ...say("晚安"), sleepPlan: { action: "sleep", wakeCondition: "at_time", wakeAt: "+1h" } });
      await world.private(OWNER, "睡吧");
      await world.pass(MINUTE);
      await world.skip(59 * MINUTE);
    },
  ],
  ["the first in it being forgotten", (world) => world.command((tx) => forget(tx, { person: "qq:104" }))],
])("nobody is left in line by %s", async (_, upset) => {
  const world = await withFriend({ pacing: true, outbox: { spacingMs: 12_000 } });
  await arrive(world, strangers(7));
  expect((await world.status()).waiting).toEqual({ crowd: 3 });
  await upset(world);
  await world.live(5 * MINUTE);
  expect(answered(world)).toEqual(expect.arrayContaining([105, 106]));
  expect(await world.status()).toMatchObject({ messages: { pending: 0 }, alerts: [] });
});
