import { expect, it } from "vitest";
import { DAY, HOUR, MINUTE } from "../../../../src/base/clock.js";
import { onEachDatabase } from "../../../support/databases.js";
import { failing } from "../../../support/stand-ins.js";
import { ownedWorld, saidIn } from "./owner.js";

const digests = (world) => saidIn(world, 9).filter((text) => text.startsWith("日报"));

// A world begins at noon.
onEachDatabase(() => {
  it("the daily digest tells cost, failures and what waits, with nothing private, and costs no call", async () => {
    const world = await ownedWorld({ digestAt: "13:00", trial: ["qq:group:600"] });
    await world.group(500, 1, "小满", { chatTitle: "羽毛球" });
    await world.group(600, 1, "小满");
    world.model.next(failing("broken"));
    await world.private(20002, "我的秘密");
    await world.live(59 * MINUTE);
    expect(digests(world)).toEqual([]);
    await world.live(2 * MINUTE);
    const [digest, ...more] = digests(world);
    expect([more, world.model.calls.length]).toEqual([[], 3]);
    for (const line of [/^共 3 次调用，\d+ token/m, /^羽毛球\(500\)，\d+ token/m, /^1 个私聊，/m])
      expect(digest).toMatch(line);
    expect(digest).toMatch(/^失败：回合 1，模型调用 1\n等你处理：草稿 1，失败的回合 1/m);
    expect(digest).not.toMatch(/20002|秘密/);
  });
});

it("it comes once after downtime, and each covers only what is new", async () => {
  const world = await ownedWorld({ digestAt: "13:00" });
  await world.group(500, 1, "小满");
  await world.crash();
  world.clock.jump(3 * DAY + 50 * MINUTE);
  await world.start();
  await world.live(HOUR);
  await world.restart();
  expect(digests(world)).toEqual([expect.stringContaining("共 1 次调用")]);
  await world.live(DAY);
  expect(digests(world).slice(1)).toEqual([expect.not.stringContaining("group:500")]);
});

it("it is off where the config is silent, and stops when it is taken out", async () => {
  const world = await ownedWorld({ digestAt: "13:00" });
  await world.engine.updateSettings((await ownedWorld()).settings);
  await world.live(DAY);
  expect(saidIn(world, 9)).toEqual([]);
});
