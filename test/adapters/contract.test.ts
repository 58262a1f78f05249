import { describe, expect, it } from "vitest";
import { MINUTE, SECOND } from "../../src/base/clock.js";
import { say } from "../simulators/model.js";
import { bilibili, Network, onebot, qqOfficial } from "../support/platforms.js";

describe.each([
  ["OneBot", onebot],
  ["QQ official", qqOfficial],
  ["Bilibili", bilibili],
])("%s", (_, kind) => {
  async function start() {
    const network = await Network.start(kind);
    const [platform] = network.platforms;
    network.model.script = ({ prompt }) => say(`答${[...prompt.matchAll(/→.*"(.*)"/g)].map(([, words]) => words)}`);
    const sees = (text) => network.until(() => platform.posted().includes(text));
    const has = (state) => network.until(async () => (await network.status()).outbox[state] === 1);
    await network.wait(2 * SECOND);
    return { network, platform, sees, has };
  }

  it("answers a message that comes twice once, and takes its own words for a receipt, never for input", async () => {
    const { network, platform, sees } = await start();
    const first = platform.write("甲");
    await sees("答甲");
    platform.repeat(first);
    platform.write("乙");
    await sees("答乙");
    await network.wait(10 * SECOND);
    expect(platform.posted()).toEqual(["答甲", "答乙"]);
    expect((await network.rows("messages")).map(({ own }) => own)).toEqual([0, 1, 0, 1]);
  });

  it.each([true, false])("never repeats a send whose answer was lost (arrived: %s)", async (arrives) => {
    const { network, platform, sees, has } = await start();
    platform.loseAnswer(arrives);
    platform.write("甲");
    await has("unknown");
    platform.showProof();
    await network.wait(MINUTE);
    const [{ state }] = await network.rows("bubbles");
    expect(state).toBe(arrives && platform.proves ? "delivered" : "unknown");
    platform.write("乙");
    await sees("答乙");
    expect(platform.posted()).toEqual(arrives ? ["答甲", "答乙"] : ["答乙"]);
  });

  it("never repeats a send that a crash cut off, and hears what came meanwhile", async () => {
    const { network, platform, sees } = await start();
    network.diesAfterSend = true;
    platform.write("甲");
    await sees("答甲");
    await network.wait(SECOND);
    await network.crash();
    network.diesAfterSend = false;
    platform.write("乙");
    await network.start();
    await sees("答乙");
    await network.wait(10 * SECOND);
    expect(platform.posted()).toEqual(["答甲", "答乙"]);
    expect((await network.rows("bubbles"))[0].state).toBe(platform.proves ? "delivered" : "unknown");
  });

  it("answers what was written while the connection was down", async () => {
    const { network, platform, sees, has } = await start();
    platform.write("甲");
    await has("delivered");
    await platform.away();
    platform.write("乙");
    await network.wait(10 * SECOND);
    await platform.back();
    await sees("答乙");
    expect(platform.posted()).toEqual(["答甲", "答乙"]);
  });
});

it("one person is remembered across QQ and Bilibili once linked, and none of it reaches a public comment", async () => {
  const network = await Network.start(onebot, bilibili);
  const [qq, site] = network.platforms;
  const ask = async (platform, text) => {
    const before = platform.posted().length;
    platform.write(text);
    await network.until(() => platform.posted().length > before);
    return platform.posted().at(-1);
  };
  await network.wait(2 * SECOND);
  await network.learn(ask(qq, "别告诉别人，我在准备辞职"), "她在准备辞职");
  await ask(site, "我辞职的事你记得吗");
  expect(network.model.last.prompt).not.toContain("准备辞职");

  const [command] = /\/link \w+/.exec(await ask(qq, "/link"));
  await ask(site, command);
  await ask(qq, "/confirm");
  await network.until(() => site.posted().length === 3);
  await ask(site, "现在记得我辞职的事吗");
  expect(network.model.last.prompt).toMatch(/她在准备辞职/);

  site.simulator.comments.write(30001, "辞职的事你怎么看");
  await network.until(() => site.simulator.comments.posted.length === 1);
  expect(network.model.last.prompt).toMatch(/雨天的手冲咖啡.*辞职的事你怎么看/s);
  expect(network.model.last.prompt).not.toMatch(/准备辞职|记得我|别告诉别人/);
});
