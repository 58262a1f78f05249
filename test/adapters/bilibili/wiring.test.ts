import { describe, expect, it, onTestFinished } from "vitest";
import { OpenPlatform } from "../../simulators/bilibili-live-open.js";
import { World } from "./world.js";

const ROOM = { kind: "live", peer: "880001" } as const;
const soon = (read) => expect.poll(read, { interval: 2, timeout: 10_000 });

describe("the live half", () => {
  it("joins a room and speaks there on the website's login, and leaves when that expires", async () => {
    const world = await World.start({ rooms: ["88"] });
    const { live } = world.site;
    await soon(() => live.listeners).toBe(1);
    live.say(7, "晚上好");
    await soon(() => world.events.texts()).toEqual(["晚上好"]);
    expect((await world.send(world.bubble("你好", ROOM))).kind).toBe("sent");
    world.site.accounts.expire();
    expect((await world.send(world.bubble("再见", ROOM))).kind).toBe("not_sent");
    await soon(() => live.listeners).toBe(0);
    expect(live.posted).toMatchObject([{ room: "880001", text: "你好" }]);
  });

  it("runs the open platform alone without acceptRisk, and sends nothing", async () => {
    const world = await World.open({ acceptRisk: false });
    const platform = await new OpenPlatform({ now: world.clock.now }).listen();
    onTestFinished(() => platform.close());
    Object.assign(world.options, { origin: platform.origin, openLive: platform.options });
    await world.restart();
    await soon(() => world.events.status?.state).toBe("online");
    platform.say("abc", "晚上好");
    await soon(() => world.events.texts()).toEqual(["晚上好"]);
    expect((await world.send(world.bubble("你好", ROOM))).kind).toBe("refused");
    expect(platform.calls).toEqual(["start 0"]);
  });

  it("raises an alert for the open platform, and stays online, while the website works", async () => {
    const world = await World.start({ openLive: { accessKeyId: "a", accessKeySecret: "b", appId: "1", code: "c" } });
    await world.pass(130_000);
    expect([world.events.status.state, [...world.events.alerts.keys()]]).toEqual(["online", ["open-live"]]);
  });
});
