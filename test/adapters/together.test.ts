import { expect, it } from "vitest";
import { MINUTE, SECOND } from "../../src/base/clock.js";
import { say } from "../simulators/model.js";
import { bilibili, Network, qqOfficial } from "../support/platforms.js";

/** With the default settings, so with typing delays and settling. The model names the words that it answers. */
async function start(...kinds) {
  const network = await Network.startWith({}, ...kinds);
  network.model.script = ({ prompt }) => say(`答${[...prompt.matchAll(/→.*"(.*)"/g)].map(([, words]) => words)}`);
  await network.wait(2 * SECOND);
  return { network, simulators: network.platforms.map(({ simulator }) => simulator) };
}

it("answers each of one person's comments under itself, for one call each", async () => {
  const { network, simulators } = await start(bilibili);
  const [{ comments }] = simulators;
  const ids = ["甲", "乙"].map((text) => comments.write(30001, text));
  await network.until(() => comments.posted.length === 2 || network.model.calls.length > 2);
  expect(comments.posted.map(({ parent, text }) => [parent, text])).toEqual([
    [ids[0], "答甲"],
    [ids[1], "答乙"],
  ]);
});

it("answers a super chat and a run of gifts in a live room, and not its own echo", async () => {
  const { network, simulators } = await start((clock) => bilibili(clock, { rooms: ["88"] }));
  const [{ live }] = simulators;
  await network.until(() => live.listeners === 1);
  live.superChat(30001, "唱首歌");
  await network.until(() => live.posted.length === 1);
  for (const giver of [30002, 30002, 30003]) live.gift(giver, "花");
  await network.until(() => live.posted.length === 2, { stepMs: 500 });
  await network.wait(10 * SECOND);
  expect(live.posted.map(({ text }) => text)).toEqual(["答唱首歌", "答花 ×1,花 ×1"]);
  expect([network.model.calls.length, await network.alerts()]).toEqual([2, []]);
});

it("goes on in a QQ group while the Bilibili login has expired", async () => {
  const { network, simulators } = await start(bilibili, qqOfficial);
  const [site, qq] = simulators;
  site.accounts.expire();
  await network.until(async () => (await network.alerts()).length > 0);
  const { id } = qq.write("在吗", { group: "C1A55" });
  await network.until(() => qq.posted.length === 1);
  expect(qq.posted).toMatchObject([{ text: "答在吗", msgId: id, msgSeq: 1 }]);
  expect((await network.status()).alerts).toMatchObject([{ fix: expect.stringContaining("login bilibili") }]);
});

it("pays for no turn while Bilibili takes no private messages, and answers afterwards", async () => {
  const { network, simulators } = await start(bilibili);
  const [site] = simulators;
  site.faultNextSend({ code: 21028 });
  site.messages.write(30001, "甲");
  await network.until(async () => (await network.alerts()).length > 0);
  site.messages.write(30002, "乙");
  await network.wait(10 * SECOND);
  expect(network.model.calls).toHaveLength(1);
  network.clock.jump(MINUTE);
  await network.until(() => site.messages.posted.length === 2);
});
