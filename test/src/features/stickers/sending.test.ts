import { describe, expect, it } from "vitest";
import { MINUTE, SECOND } from "../../../../src/base/clock.js";
import { verbatim } from "../../../../src/base/text.js";
import { removeSticker } from "../../../../src/features/stickers/stickers.js";
import { fitWords } from "../../../../src/outbox/fit.js";
import { resolveBubble } from "../../../../src/outbox/resolve.js";
import { ownIn, PICTURE, speakingWorld, statesIn, stuck } from "../speech/rig.js";

describe("a sticker", () => {
  it("is a bubble of its own, with words or without, and joins the history by name", async () => {
    const world = await speakingWorld();
    await world.answer({ text: "好", sticker: "点头" });
    await world.answer({ sticker: "摇头", gesture: "shake" });
    expect(world.sent()).toEqual(["好", "sticker 点头", "sticker 摇头"]);
    expect(world.qq.attempts[1].media.bytes).toEqual(PICTURE);
    expect((await ownIn(world)).slice(1)).toEqual([stuck("点头"), stuck("摇头")]);
    expect((await world.rows("bubbles"))[2].gesture).toBe("shake");
  });

  it.each([
    ["没有这个", {}],
    ["点头", { takes: [] }],
  ])("is dropped alone, and the next turn is told: %s %j", async (sticker, options) => {
    const world = await speakingWorld(options);
    await world.answer({ text: "好", sticker });
    await world.answer("嗯");
    expect(world.sent()).toEqual(["好", "嗯"]);
    expect(world.model.last.prompt).toMatch(/你上次的 (say|sticker) /);
  });

  it("does not take the words behind it down when it is refused or has been removed", async () => {
    const world = await speakingWorld();
    const fates = ["refused", "not_sent"];
    world.qq.fate = ({ media }) => media && { kind: fates.shift() as "refused", reason: verbatim("no") };
    await world.answer({ sticker: "点头" }, { sticker: "摇头" }, "好");
    await world.engine.run((tx) => removeSticker(tx, 2));
    await world.pass(2 * SECOND);
    expect(await statesIn(world)).toEqual(["failed", "cancelled", "delivered"]);
  });

  it("gives way to words where a platform has little room", () => {
    const words = [{ text: "一" }, { text: "点头", sticker: 1 }, { text: "二" }].map((it) => ({
      ...it,
      quotes: null,
      mentions: [],
    }));
    const fit = (maxBubbles) =>
      fitWords(words, { maxTextLength: 200, maxBubbles, barsLinks: false }).map(({ text }) => text);
    expect([3, 2, 1].map(fit)).toEqual([["一", "点头", "二"], ["一", "二"], ["一\n二"]]);
  });
});

describe("a sticker in doubt", () => {
  async function inDoubt(...names) {
    const world = await speakingWorld();
    world.qq.fate = () => ({ kind: "unknown", reason: verbatim("timeout") });
    await world.answer(...names.map((sticker) => ({ sticker })));
    world.qq.fate = () => undefined;
    const echo = (platformId, media = "sticker") =>
      world.qq.echo({ ...world.qq.attempts[0], platformId }, { segments: [{ kind: "media", media }] });
    return Object.assign(world, { echo });
  }

  it("is not proved by its name in words, by other media, or by a sticker long after", async () => {
    const world = await inDoubt("点头");
    await world.qq.echo(world.qq.attempts[0]);
    await world.echo("a", "image");
    await world.echo("b", "voice");
    await world.skip(3 * MINUTE);
    await world.echo("c");
    expect(await statesIn(world)).toEqual(["unknown"]);
  });

  it("is not proved by an echo that could be another's, which the operator's word then claims", async () => {
    const world = await inDoubt("点头", "摇头");
    await world.echo("a");
    expect(await statesIn(world)).toEqual(["unknown", "unknown"]);
    await world.command((tx) => resolveBubble(tx, 2, "delivered"));
    expect(await ownIn(world)).toEqual([stuck("摇头")]);
  });

  it("is stored once when its echo follows the operator's word", async () => {
    const world = await inDoubt("点头");
    await world.command((tx) => resolveBubble(tx, 1, "delivered"));
    await world.echo("a");
    expect(await ownIn(world)).toEqual([stuck("点头")]);
  });

  it("is sent again as a sticker", async () => {
    const world = await inDoubt("点头");
    await world.command((tx) => resolveBubble(tx, 1, "resend"));
    expect(world.sent()).toEqual(["sticker 点头", "sticker 点头"]);
  });
});
