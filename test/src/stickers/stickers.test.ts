import { renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { syncStickers } from "../../../ops/sticker-folder.js";
import { learnSticker } from "../../../src/stickers/learn.js";
import { judgeSticker, listStickers } from "../../../src/stickers/stickers.js";
import { say } from "../../simulators/model.js";
import { scratchFolder } from "../../support/folder.js";
import { startWorld } from "../../support/world.js";

async function start(stickers = {}) {
  const world = await startWorld({ stickers }, (it) => {
    const connector = it.qq.connector.bind(it.qq);
    it.qq.connector = () => ({ ...connector(), takes: ["sticker"] });
  });
  async function use(group, user, caption = "猫猫点头") {
    const heard = await world.group(group, user, [{ kind: "media", media: "sticker" }]);
    const seen = { ...heard, speaker: `qq:${user}`, isSticker: true, hash: caption, caption };
    await world.persona.run((tx) => learnSticker(tx, { ...seen, type: "image/gif", bytes: Buffer.from(caption) }));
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

it("the operator's folder is followed, each picture is captioned once, and what is left out is named", async () => {
  const { world, tryIn, names } = await start();
  const folder = scratchFolder();
  let captions = 0;
  const sync = () =>
    syncStickers(folder, { persona: world.persona, log: world.log, caption: async () => `图${++captions}` });
  for (const [file, content] of Object.entries({
    "笑死.GIF": "a",
    "笑死.png": "b",
    "Thumbs.db": "c",
    "大.png": Buffer.alloc(3e6),
  }))
    writeFileSync(join(folder, file), content);
  await sync();
  await sync();
  expect([await names(), captions, await tryIn(500, "笑死2")]).toEqual([["笑死", "笑死2"], 2, ["b"]]);
  expect(world.logs).toContainEqual(
    expect.objectContaining({ file: "大.png", message: expect.stringContaining("over 2 MiB") }),
  );
  rmSync(join(folder, "笑死.GIF"));
  renameSync(join(folder, "笑死.png"), join(folder, "晚安.png"));
  await sync();
  expect(await names()).toEqual(["晚安"]);
});
