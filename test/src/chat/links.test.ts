import { expect, it } from "vitest";
import { MINUTE } from "../../../src/base/clock.js";
import { listPeople } from "../../../src/chat/people.js";
import { listen } from "../../simulators/model.js";
import { startWorld } from "../../support/world.js";

async function withCode() {
  const world = await startWorld({ owners: [1] });
  await world.learn(world.private(1, "私下的 plum"), "记着 plum");
  await world.private(2, "你好");
  await world.private(1, "/link");
  const isLinked = async (user = 2) => (await world.search(`qq:private:${user}`, "plum")).length > 0;
  return { world, isLinked, code: /\/link (\w+)/.exec(world.qq.texts.at(-1))[1] };
}

it("a code joins two accounts once both have confirmed, without ownership, until either unlinks", async () => {
  const { world, code, isLinked } = await withCode();
  await world.private(2, `／link ${code.toLowerCase()}`);
  await world.private(2, "/confirm");
  await world.private(3, `/link ${code}`);
  expect(await isLinked()).toBe(false);
  await world.private(1, "/confirm");
  expect([await isLinked(), await isLinked(3)]).toEqual([true, false]);
  await world.private(2, "/mute");
  expect(world.model.last).toMatchObject({ turn: "visitor", prompt: expect.stringContaining("记着 plum") });
  await world.private(2, "/unlink");
  expect(await isLinked()).toBe(false);
});

it.each([
  ["after ten minutes", (world) => world.live(11 * MINUTE)],
  [
    "after too many guesses",
    async (world) => {
      for (let n = 0; n < 10; n++) await world.private(2, `/link WRONG${n}`);
    },
  ],
])("a code is no use %s", async (_, before) => {
  const { world, code, isLinked } = await withCode();
  await before(world);
  await world.private(2, `/link ${code}`);
  await world.private(1, "/confirm");
  expect(await isLinked()).toBe(false);
});

it("the model can name someone who is speaking and suggest a link, which links nothing", async () => {
  const { world, isLinked } = await withCode();
  world.model.next(
    { ...listen(), identityPlan: { action: "associate", name: "小号", sameAs: "qq:1" } },
    { ...listen(), identityPlan: { speaker: "qq:1", name: "坏名字" } },
  );
  for (const words of ["我是他的小号", "给他改个名", "好了吗"]) await world.private(2, words);
  await world.pass(3000);
  expect(world.model.last.prompt).toMatch(/qq:2: r2 \[称呼\]"小号".*identityPlan 没有全部生效/s);
  expect(await listPeople(world.store, 10)).toContainEqual(
    expect.objectContaining({ speakers: ["qq:2"], suggested: "qq:1" }),
  );
  expect(await isLinked()).toBe(false);
});
