import { describe, expect, it } from "vitest";
import { DAY, MINUTE, SECOND } from "../../../src/base/clock.js";
import { Failure } from "../../simulators/napcat.js";
import { bubble, eventually, GROUP, SELF, World } from "./world.js";

const silence = (world) => world.events.silences.get("group:9100");
const names = (world) => world.events.names.get("group:9100");

async function inGroup(standing = {}, simulator = {}) {
  const world = await new World(simulator).start();
  Object.assign(world.qq.account.group(9100), { title: "夜跑团", ...standing });
  await world.connect();
  await eventually(() => expect(names(world)?.selfName).toBeDefined());
  return world;
}

function failLookups(world) {
  world.qq.before = (action) => /^get_group_(member_)?info/.test(action) && Promise.reject(new Failure(1200));
}

describe("names", () => {
  it("come from a lookup on connect, from notices and from the account's own messages", async () => {
    const world = await inGroup({ card: "澄澄" });
    expect(names(world)).toEqual({ title: "夜跑团", selfName: "澄澄" });
    world.qq.notice("group_card", { group_id: 9100, user_id: SELF, card_new: "" });
    world.qq.notice("group_card", { group_id: 9100, user_id: 81002, card_new: "别人" });
    await world.settled();
    expect(names(world).selfName).toBe("阿澄");
    Object.assign(world.qq.account.group(9100), { card: "领跑员", title: "晨跑团" });
    await world.connector.send(bubble(GROUP, "出发"));
    expect(names(world)).toEqual({ title: "晨跑团", selfName: "领跑员" });
  });

  it("are looked up once for a group that turns up later", async () => {
    const world = await inGroup({}, { dialect: "lagrange" });
    world.qq.account.group(9200).card = "新人";
    for (const words of ["欢迎", "欢迎欢迎"]) world.qq.group(9200, 81002, words);
    await eventually(() =>
      expect(world.events.names.get("group:9200")).toEqual({ title: "第9200小组", selfName: "新人" }),
    );
    expect(world.qq.asked("get_group_member_info").filter(({ group_id }) => group_id === 9200)).toHaveLength(1);
  });
});

describe("mutes", () => {
  it("silences the account for the time given, and writes nothing meanwhile", async () => {
    const world = await inGroup();
    world.qq.notice("group_ban", { sub_type: "ban", group_id: 9100, user_id: 81002, duration: 9000 });
    world.qq.mute(9100, 600);
    await world.settled();
    expect(silence(world)).toBe(world.clock.now() + 10 * MINUTE);
    expect(await world.connector.send(bubble(GROUP, "唔"))).toMatchObject({ kind: "not_sent" });
    expect(world.qq.sends).toEqual([]);
  });

  it("keeps its own mute and everyone's apart", async () => {
    const world = await inGroup();
    world.qq.mute(9100, 600);
    world.qq.mute(9100, -1);
    world.qq.unmute(9100, "everyone");
    await world.settled();
    expect(silence(world)).toBe(world.clock.now() + 10 * MINUTE);
    world.qq.unmute(9100);
    await world.settled();
    expect(silence(world)).toBeUndefined();
  });

  it("does not bind an admin by everyone's mute", async () => {
    const world = await inGroup({ role: "admin" });
    world.qq.mute(9100, -1);
    await world.settled();
    expect(silence(world)).toBeUndefined();
    world.qq.notice("group_admin", { sub_type: "unset", group_id: 9100, user_id: SELF });
    await world.settled();
    expect(silence(world)).toBeDefined();
  });

  it("finds a mute that began while it was away", async () => {
    const until = new World().clock.now() + DAY;
    expect(silence(await inGroup({ mutedUntil: until }))).toBe(until);
  });

  it.each(["napcat", "llonebot"])("finds that everyone was muted while it was away from %s", async (dialect) => {
    const world = await inGroup({}, { dialect });
    await world.disconnect();
    world.qq.account.group(9100).allMuted = true;
    world.clock.jump(10 * MINUTE);
    await world.connect();
    await eventually(() => expect(silence(world)).toBeDefined());
    world.qq.account.group(9100).allMuted = false;
    await world.pass(5 * MINUTE);
    await eventually(() => expect(silence(world)).toBeUndefined());
  });

  it.each(["mutedUntil", "allMuted"])("finds %s after one send fails on NapCat with no notice", async (field) => {
    const world = await inGroup();
    world.qq.account.group(9100)[field] = world.clock.now() + DAY;
    expect(await world.connector.send(bubble(GROUP, "一"))).toMatchObject({ kind: "unknown" });
    expect(await world.connector.send(bubble(GROUP, "二"))).toMatchObject({ kind: "not_sent" });
    expect([silence(world), world.qq.sends.length]).toEqual([world.clock.now() + DAY, 1]);
  });

  it("silences a group that LLOneBot says was dismissed", async () => {
    const world = await inGroup({}, { dialect: "llonebot" });
    world.qq.notice("group_dismiss", { group_id: 9100, user_id: 81003 });
    await world.settled();
    expect(silence(world)).toBeDefined();
  });

  it("holds a send that LLOneBot refuses as muted, and finds out for how long", async () => {
    const world = await inGroup({}, { dialect: "llonebot" });
    world.qq.account.group(9100).mutedUntil = world.clock.now() + DAY;
    expect(await world.connector.send(bubble(GROUP, "唔"))).toMatchObject({ kind: "not_sent" });
    expect(silence(world)).toBeGreaterThan(world.clock.now());
    await eventually(() => expect(silence(world)).toBe(world.clock.now() + DAY));
  });

  it.each(["kick_me", "disband"])("silences a group after %s, until the account is back", async (sub_type) => {
    const world = await inGroup();
    world.qq.notice("group_decrease", { sub_type: "kick", group_id: 9100, user_id: 81002 });
    await world.settled();
    expect(silence(world)).toBeUndefined();
    world.qq.notice("group_decrease", { sub_type, group_id: 9100, user_id: 81003 });
    await world.settled();
    expect(silence(world)).toBeDefined();
    world.qq.notice("group_increase", { group_id: 9100, user_id: SELF });
    await world.settled();
    expect(silence(world)).toBeUndefined();
  });
});

describe("when the notice that lifts a mute goes missing", () => {
  it.each([
    [DAY / SECOND, { mutedUntil: 0 }],
    [-1, { allMuted: false }],
  ])("a periodic lookup lifts a mute of %i s", async (seconds, lifted) => {
    const world = await inGroup();
    world.qq.mute(9100, seconds);
    await world.pass(6 * MINUTE);
    expect(silence(world)).toBeDefined();
    Object.assign(world.qq.account.group(9100), lifted);
    await world.pass(5 * MINUTE);
    expect(silence(world)).toBeUndefined();
  });

  it("the next start lifts it", async () => {
    const world = await inGroup();
    world.qq.mute(9100, -1);
    await world.settled();
    await world.connector.stop();
    expect(silence(world)).toBeDefined();
    world.qq.account.group(9100).allMuted = false;
    await world.connector.start(world.events);
    await eventually(() => expect(silence(world)).toBeUndefined());
  });

  it("a later message from an ordinary member lifts it, and failing that it lapses", async () => {
    const world = await inGroup();
    failLookups(world);
    world.qq.mute(9100, -1);
    const lapsesAt = world.clock.now() + DAY;
    world.qq.group(9100, 81002, "同一秒发的");
    await world.pass(10 * MINUTE);
    world.qq.group(9100, 81003, "管理员能说话", { role: "admin" });
    await world.settled();
    expect(silence(world)).toBe(lapsesAt);
    world.qq.group(9100, 81002, "解禁了");
    await world.settled();
    expect(silence(world)).toBeUndefined();
  });
});
