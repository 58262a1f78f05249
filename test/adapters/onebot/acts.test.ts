import { describe, expect, it } from "vitest";
import { bubble, connected, eventually, FRIEND, GROUP, SELF } from "./world.js";

const react = bubble(GROUP, "赞", { act: "react", quotes: "-12" });
const withdraw = bubble(GROUP, "withdraw", { act: "withdraw", quotes: "77" });
const poke = (chat) => bubble(chat, "poke", { act: "poke", mentions: ["qq:81001"] });

describe("an act", () => {
  it.each([
    ["napcat", react, "set_msg_emoji_like", { message_id: -12, emoji_id: "76" }],
    ["llonebot", react, "set_msg_emoji_like", { message_id: -12, emoji_id: "76" }],
    ["lagrange", react, "set_group_reaction", { message_id: -12, group_id: 9100, code: "76" }],
    ["napcat", poke(GROUP), "send_poke", { user_id: 81001, group_id: 9100 }],
    ["lagrange", poke(FRIEND), "send_poke", { user_id: 81001 }],
    ["napcat", withdraw, "delete_msg", { message_id: 77 }],
  ])("on %s goes out once (%#)", async (dialect, outgoing, action, params) => {
    const { connector, qq } = await connected({ dialect });
    expect(await connector.send(outgoing)).toMatchObject({ kind: "sent", platformId: null });
    expect(qq.asked(action)).toEqual([params]);
  });

  it("is offered only where it can be done", async () => {
    const { events } = await connected();
    expect([events.status.acts.in.group.includes("react"), events.status.acts.in.private.includes("react")]).toEqual([
      true,
      false,
    ]);
    const stranger = await connected({ version: { app_name: "other" } });
    expect(stranger.events.status.acts.in.group).toEqual(["withdraw", "face", "repeat"]);
  });

  it("has an id for every face that is offered, 0 included", async () => {
    const { connector, qq, events } = await connected();
    for (const face of events.status.acts.faces) await connector.send(bubble(FRIEND, face, { act: "face" }));
    expect(qq.sends).toHaveLength(events.status.acts.faces.length);
    expect(qq.sends.map(({ params }) => params.message)).toContainEqual([{ type: "face", data: { id: "0" } }]);
  });

  it("that gets no answer is unknown", async () => {
    const world = await connected();
    world.qq.before = (action) => action === "send_poke" && world.qq.hangUp();
    expect(await world.connector.send(poke(GROUP))).toMatchObject({ kind: "unknown" });
  });

  it("repeats a sticker as it came, and nothing else", async () => {
    const world = await connected();
    const market = { emoji_id: "ab", emoji_package_id: 7, key: "k", summary: "[猫]" };
    const url = "https://example.com/1.gif";
    const heard = [{ ...market, url }, { sub_type: 1, url }, { url }].map((data) =>
      world.qq.group(9100, 81001, [{ type: "image", data }]),
    );
    await world.settled();
    const outcomes = [];
    for (const { id } of heard)
      outcomes.push((await world.connector.send(bubble(GROUP, "repeat", { act: "repeat", quotes: String(id) }))).kind);
    expect(outcomes).toEqual(["sent", "sent", "refused"]);
    expect(world.qq.sends.map(({ params }) => params.message)).toEqual([
      [{ type: "mface", data: market }],
      [{ type: "image", data: { file: url, sub_type: 1, subType: 1 } }],
    ]);
  });

  it("of withdrawing is proved on LLOneBot by its notice", async () => {
    const { connector, qq, events } = await connected({ dialect: "llonebot" });
    expect(await connector.send(withdraw)).toMatchObject({ kind: "unknown" });
    qq.notice("group_recall", { group_id: 9100, user_id: SELF, operator_id: SELF, message_id: 77 });
    await eventually(() => expect(events.lateOutcomes).toMatchObject([{ outcome: { kind: "sent" } }]));
    expect(events.recalls).toEqual([]);
  });
});

it("hears what others do, but not its own acts or a reaction that is removed", async () => {
  const world = await connected();
  world.qq.account.group(9100);
  const notice = (type, fields) => world.qq.notice(type, { group_id: 9100, user_id: 81005, ...fields });
  notice("group_increase", { sub_type: "approve" });
  notice("notify", { sub_type: "poke", target_id: 81006 });
  notice("notify", { sub_type: "poke", user_id: SELF, target_id: 81005 });
  notice("group_msg_emoji_like", { message_id: 5, likes: [{ emoji_id: "76", count: 1 }] });
  notice("group_msg_emoji_like", { message_id: 5, likes: [{ emoji_id: "76", count: 1 }], is_add: false });
  notice("reaction", { sub_type: "add", user_id: undefined, operator_id: 81005, message_id: 6, code: "128077" });
  notice("group_decrease", { sub_type: "leave" });
  await eventually(() =>
    expect(world.events.gestures).toEqual(
      ["joined", "poke qq:81006", "reaction 5 赞", "reaction 6 👍", "left"].map(
        (what) => `qq:81005 (路人81005): ${what} in group:9100`,
      ),
    ),
  );
});
