import { expect, it } from "vitest";
import { SECOND } from "../../../src/base/clock.js";
import { at, text } from "../../simulators/napcat.js";
import { connected, eventually, never, SELF } from "./world.js";

const mentioned = ({ events }) =>
  events.accepted.flatMap(({ segments }) => segments.filter(({ kind }) => kind === "mention").map(({ name }) => name));
const lookedUp = ({ qq }) => qq.asked("member_info").flatMap(({ user_id }) => (user_id === SELF ? [] : user_id));

it("names a mention from the frame, from what they last spoke as, or by one lookup", async () => {
  const world = await connected();
  world.qq.account.cards.set("9100:81005", "<&ÿĀĀĀ>潜水员");
  world.qq.group(9100, 81002, "我在", { name: "老周" });
  const given = { type: "at", data: { qq: "81004", name: "@小吴" } };
  world.qq.group(9100, 81003, [at(SELF), given, at(81002), at(81005)]);
  world.qq.group(9100, 81003, [at(81005)]);
  await eventually(() => expect(mentioned(world)).toEqual([undefined, "小吴", "老周", "潜水员", "潜水员"]));
  expect(lookedUp(world)).toEqual([81005]);
});

it("keeps a card to its own group, and follows a change", async () => {
  const world = await connected();
  world.qq.notice("group_card", { group_id: 9100, user_id: 81002, card_new: "队长" });
  for (const group of [9100, 9200]) world.qq.group(group, 81003, [at(81002)]);
  await eventually(() => expect(mentioned(world)).toEqual(["队长", "路人81002"]));
});

it("holds only that chat, in order and for a second, when a lookup hangs", async () => {
  const world = await connected();
  world.qq.before = (_, { user_id }) => user_id === 81005 && never();
  world.qq.group(9100, 81002, [at(81005), text("一")]);
  world.qq.group(9100, 81002, "二");
  world.qq.private(81001, "别处");
  await world.settled();
  expect(world.events.texts()).toEqual(["别处"]);
  await world.clock.advance(SECOND);
  await eventually(() => expect(world.events.texts()).toEqual(["别处", "一", "二"]));
});

it("hands over a message that is waiting for a name when it is stopped", async () => {
  const world = await connected();
  world.qq.before = (_, { user_id }) => user_id === 81005 && never();
  world.qq.group(9100, 81002, [at(81005), text("别丢")]);
  await world.settled();
  await world.connector.stop();
  expect(world.events.texts()).toEqual(["别丢"]);
});

it("names mentions in what it catches up on", async () => {
  const world = await connected();
  await world.disconnect();
  world.qq.group(9100, 81002, [at(81005)]);
  await world.connect();
  expect(mentioned(world)).toEqual(["路人81005"]);
});

it("names who pokes, and asks nothing about a denied group", async () => {
  const world = await connected({}, { hears: ({ peer }) => peer !== "9200" });
  world.qq.account.group(9100);
  for (const group_id of [9200, 9100, undefined])
    world.qq.notice("notify", { sub_type: "poke", group_id, user_id: 81005, target_id: SELF });
  await eventually(() =>
    expect(world.events.gestures).toEqual([
      "qq:81005 (): poke qq:70001 in group:9200",
      "qq:81005 (路人81005): poke qq:70001 in group:9100",
      "qq:81005 (路人81005): poke qq:70001 in private:81005",
    ]),
  );
  expect(lookedUp(world)).toEqual([81005]);
});

it("finds a member past the cache, only so often, and takes a failure for no answer", async () => {
  const world = await connected();
  const find = (speaker) => world.connector.findMember({ kind: "group", peer: "9100" }, speaker);
  world.qq.group(9100, 81002, "我在");
  await world.settled();
  world.qq.account.joinedAt.set("9100:81002", 1_700_000_000_000);
  world.qq.account.gone.add("9100:81003");
  expect(await find("qq:81002")).toEqual({ joinedAt: 1_700_000_000_000 });
  expect(world.qq.asked("member_info").at(-1)).toMatchObject({ group_id: 9100, user_id: 81002, no_cache: true });
  expect([await find("qq:81003"), await find("bilibili:81002")]).toEqual([null, null]);
  for (let n = 0; n < 30; n++) await find("qq:81004");
  expect(lookedUp(world)).toHaveLength(20);
});
