import { describe, expect, it, onTestFinished } from "vitest";
import { createOpenLive } from "../../../../adapters/bilibili/live/open.js";
import { MINUTE, SECOND } from "../../../../src/base/clock.js";
import { OpenPlatform } from "../../../simulators/bilibili-live-open.js";
import { FakeClock } from "../../../support/fake-clock.js";
import { contextFor, until } from "./stage.js";

async function stage(options = {}, isFull = false) {
  const clock = new FakeClock();
  const platform = await new OpenPlatform({ now: clock.now }).listen();
  platform.isFull = isFull;
  const context = contextFor(platform.origin, clock);
  const statuses = [];
  const source = createOpenLive(context, { ...platform.options, ...options }, (status) => statuses.push(status));
  onTestFinished(async () => {
    await source.stop();
    platform.close();
  });
  source.start();
  await until(() => statuses.length > 0);
  const comesBack = async () => {
    await until(() => statuses.at(-1).state === "connecting");
    await clock.advance(3 * SECOND);
    await until(() => statuses.at(-1).state === "online");
  };
  return { clock, platform, events: context.events, statuses, source, comesBack };
}

describe("the open platform", () => {
  it("hears chat, super chats, paid gifts and memberships, none of which can be answered", async () => {
    const { platform, events, statuses, clock } = await stage();
    const account = { id: "bilibili-open:880001", name: "主播" };
    expect(statuses).toEqual([{ state: "online", account, since: clock.now() }]);
    const user = { open_id: "u1", uname: "阿一" };
    platform.say("u2", "晚上好");
    platform.emit("SUPER_CHAT", { ...user, message_id: 7, message: "加油", rmb: 50 });
    platform.emit("SEND_GIFT", { ...user, gift_name: "小花花", gift_num: 2, paid: true });
    platform.emit("SEND_GIFT", { ...user, gift_name: "辣条", gift_num: 2, paid: false });
    platform.emit("GUARD", { user_info: user, guard_level: 2, guard_num: 1, guard_unit: "月" });
    platform.emit("GUARD", { user_info: user, guard_level: 3, guard_num: 1, guard_unit: "*3天" });
    platform.emit("LIKE", user);
    platform.emit("SUPER_CHAT_DEL", { message_ids: [7] });
    await until(() => events.recalls.length > 0);

    expect(events.accepted[0]).toEqual({
      chat: { kind: "live", peer: "open-880001" },
      platformId: expect.stringMatching(/^msg-/),
      sentAt: clock.now(),
      speaker: { id: "bilibili-open:u2", name: "观众u2" },
      segments: [{ kind: "text", text: "晚上好" }],
      limits: { needsWindow: true },
    });
    const shown = events.accepted.map(({ segments }) => segments.map(({ label, text }) => label ?? text).join(" "));
    expect(shown).toEqual(["晚上好", "¥50 加油", "小花花 ×2", "提督 ×1", "舰长 ×3天"]);
    expect(events.recalls).toEqual([{ chat: "live:open-880001", platformId: events.accepted[1].platformId }]);
    expect(events.badInputs).toBe(0);
  });

  it("says whom a viewer answers, and takes the streamer for the account", async () => {
    const { platform, events, statuses } = await stage();
    platform.say("u2", "你说得对", "u1");
    platform.say("u2", "唱一首", "host");
    await until(() => events.accepted.length === 2);
    expect(events.accepted.map(({ segments }) => segments[0])).toEqual([
      { kind: "mention", speaker: "bilibili-open:u1" },
      { kind: "mention", speaker: statuses[0].account.id },
    ]);
  });

  it("says that the room has too many connections, and asks again each minute", async () => {
    const { platform, clock, statuses } = await stage({}, true);
    expect(statuses).toMatchObject([{ problem: expect.stringContaining("too many connections") }]);
    await clock.advance(MINUTE - SECOND);
    platform.isFull = false;
    await clock.advance(SECOND);
    await until(() => statuses.at(-1).state === "online");
    expect(platform.calls).toEqual(["start 7010", "start 0"]);
  });

  it("keeps its session across a dropped socket, renews it, and ends it on stopping", async () => {
    const { platform, events, clock, source, comesBack } = await stage();
    platform.dropSockets();
    await comesBack();
    await clock.advance(17 * SECOND);
    await until(() => platform.calls.length === 2);
    await source.stop();
    expect(platform.calls).toEqual(["start 0", "heartbeat 0", "end 0"]);
    expect(events.gaps).toMatchObject([{ chat: "live:open-880001" }]);
  });

  it("starts again when a heartbeat finds the session expired", async () => {
    const { platform, clock, comesBack } = await stage();
    platform.session = undefined;
    await clock.advance(20 * SECOND);
    await comesBack();
    expect(platform.calls).toEqual(["start 0", "heartbeat 7003", "start 0"]);
  });

  it("starts again when told that its own session is over", async () => {
    const { platform, events, statuses, comesBack } = await stage();
    platform.emit("INTERACTION_END", { game_id: "another" });
    platform.say("u1", "还在");
    await until(() => events.accepted.length > 0);
    expect(statuses).toHaveLength(1);
    platform.emit("INTERACTION_END", { game_id: platform.session });
    platform.session = undefined;
    await comesBack();
    expect(platform.calls).toEqual(["start 0", "start 0"]);
  });

  it.each(["accessKeyId", "accessKeySecret", "appId", "code"])("names a wrong %s without showing it", async (key) => {
    const { statuses } = await stage({ [key]: "55501234" });
    expect(statuses).toMatchObject([{ state: "offline", fix: expect.stringContaining(`\`${key}\``) }]);
    expect(JSON.stringify(statuses)).not.toContain("55501234");
  });
});
