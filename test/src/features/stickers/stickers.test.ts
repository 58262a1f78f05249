import { mkdirSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { keepStickers, syncStickers } from "../../../../ops/parts/sticker-folder.js";
import { DAY } from "../../../../src/base/clock.js";
import { learnSticker } from "../../../../src/features/stickers/learn.js";
import { judgeSticker, listStickers } from "../../../../src/features/stickers/stickers.js";
import { forget } from "../../../../src/forget/forget.js";
import { say } from "../../../simulators/model.js";
import { scratchFolder } from "../../../support/folder.js";
import { startWorld } from "../../../support/world.js";

async function start(stickers = {}) {
  const world = await startWorld({ stickers }, (it) => {
    const connector = it.qq.connector.bind(it.qq);
    it.qq.connector = () => ({ ...connector(), takes: ["sticker"] });
  });
  async function use(group, user, caption = "猫猫点头") {
    const heard = await world.group(group, user, [{ kind: "media", media: "sticker" }]);
    const seen = { ...heard, speaker: `qq:${user}`, isSticker: true, hash: caption, caption };
    await world.engine.run((tx) => learnSticker(tx, { ...seen, type: "image/gif", bytes: Buffer.from(caption) }));
    return heard;
  }
  /** What went out when the persona asked for the sticker there. */
  async function tryIn(group, name = "猫猫点头") {
    const before = world.qq.attempts.length;
    world.model.next(say({ sticker: name }));
    await world.group(group, 7, "来个表情", { mention: true });
    return world.qq.attempts.slice(before).map(({ media }) => String(Buffer.from(media.bytes)));
  }
  const names = async () => (await listStickers(world.store)).map(({ name }) => name);
  return { world, use, tryIn, names };
}

it("a sticker that two people use is the group's, and everyone's once approved", async () => {
  const { world, use, tryIn, names } = await start();
  await use(500, 1);
  await use(500, 1);
  await use(501, 2);
  expect(await names()).toEqual([]);
  await use(500, 2);
  expect(await tryIn(500)).toEqual(["猫猫点头"]);
  expect(world.model.last.prompt).toMatch(/表情包.*"猫猫点头"/);
  expect(await tryIn(501)).toEqual([]);
  expect(world.model.last.prompt).not.toContain("猫猫点头");
  await world.command((tx) => judgeSticker(tx, 1, "approved"));
  expect(await tryIn(501)).toEqual(["猫猫点头"]);
});

it("a group's stickers are capped, a rejected one is not learned again, and a withdrawn one goes", async () => {
  const { world, use, names } = await start({ perGroup: 1 });
  const teach = async (caption) => [await use(500, 1, caption), await use(500, 2, caption)];
  await teach("甲");
  await teach("乙");
  expect(await names()).toEqual(["甲"]);
  await world.command((tx) => judgeSticker(tx, 1, "rejected"));
  await teach("甲");
  const [first] = await teach("丙");
  expect(await names()).toEqual(["丙"]);
  await world.recall(first);
  expect(await names()).toEqual([]);
});

it("the operator's folder is followed, and what is left out is named", async () => {
  const { world, tryIn, names } = await start();
  const folder = scratchFolder();
  const sync = () => syncStickers(folder, { engine: world.engine, log: world.log, caption: async () => null });
  for (const [file, content] of Object.entries({
    "笑死.GIF": "a",
    "笑死.png": "b",
    "Thumbs.db": "c",
    "大.png": Buffer.alloc(3e6),
  }))
    writeFileSync(join(folder, file), content);
  await sync();
  await sync();
  expect([await names(), await tryIn(500, "笑死2")]).toEqual([["笑死", "笑死2"], ["b"]]);
  expect(world.logs).toContainEqual(
    expect.objectContaining({ file: "大.png", message: expect.stringContaining("over 2 MiB") }),
  );
  rmSync(join(folder, "笑死.GIF"));
  renameSync(join(folder, "笑死.png"), join(folder, "晚安.png"));
  await sync();
  expect(await names()).toEqual(["晚安"]);
});

it("the folder's stickers are captioned once, even if a stop or the want of a model put it off", async () => {
  const { world } = await start();
  const home = scratchFolder();
  mkdirSync(join(home, "stickers"));
  for (const name of ["a", "b", "c"]) writeFileSync(join(home, "stickers", `${name}.gif`), name);
  /** Runs until the keeper has asked for this many captions, and gives what it asked for. */
  async function run(count, sees) {
    const asked = [];
    await new Promise((stopped) => {
      async function caption({ bytes }) {
        if (asked.push(String(bytes)) === count) stopped(stop());
        return sees ? `图${bytes}` : null;
      }
      const stop = keepStickers(home, world.clock, { engine: world.engine, log: world.log, caption });
    });
    return asked;
  }
  await run(3, false);
  expect([await run(1, true), await run(2, true)]).toEqual([["a"], ["b", "c"]]);
  expect((await listStickers(world.store)).map(({ caption }) => caption)).toEqual(["图a", "图b", "图c"]);
});

it.each([{ person: "qq:1" }, { conversation: "qq:group:500" }] as const)(
  "a sticker goes with %j even when the messages that taught it have expired",
  async (target) => {
    const { world, use, names } = await start();
    for (const user of [1, 2]) await use(500, user, "甲");
    for (const user of [2, 3]) await use(501, user, "乙");
    await world.skip(31 * DAY);
    expect([await world.rows("messages"), await names()]).toEqual([[], ["甲", "乙"]]);
    await world.command((tx) => forget(tx, target));
    expect(await names()).toEqual(["乙"]);
    expect(await world.rows("sightings")).not.toContainEqual(expect.objectContaining({ speaker: "qq:1" }));
  },
);
