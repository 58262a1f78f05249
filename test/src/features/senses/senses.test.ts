import { describe, expect, it } from "vitest";
import { compileFilter } from "../../../../adapters/filter/filter.js";
import { DAY, HOUR, MINUTE, SECOND } from "../../../../src/base/clock.js";
import { verbatim } from "../../../../src/base/text.js";
import { createEngine } from "../../../../src/engine/engine.js";
import { captionBytes } from "../../../../src/features/senses/interpret.js";
import { senseJob } from "../../../../src/features/senses/job.js";
import { startWorld } from "../../../support/world.js";

const LIMITS = {
  waitSeconds: 20,
  maxMegabytes: 1,
  perMessage: 4,
  perSpeakerPerDay: 50,
  perDay: 99,
  stickersPerDay: 99,
};
const ENDPOINT = { id: "eyes", name: "eyes", maxInputTokens: 9000, maxOutputTokens: 100 };
const bytesOf = (name) => Buffer.from(`GIF89a${name}`);

/** A picture at `https://a.invalid/cat` is captioned "picture of cat". */
async function start(limits = {}, settings = {}) {
  const eyes = { fetched: [], asked: [], answer: (name): unknown => ({ text: `picture of ${name}` }) };
  const senses = {
    async download(url) {
      eyes.fetched.push(url.split("/").at(-1));
      return { bytes: bytesOf(eyes.fetched.at(-1)) };
    },
    vision: {
      endpoint: ENDPOINT,
      async interpret({ bytes }) {
        eyes.asked.push(bytes.toString().slice(6));
        return { status: 200, usage: null, ...Object(await eyes.answer(eyes.asked.at(-1))) };
      },
    },
  };
  const world = await startWorld({ qq: { chattiness: 0 }, ...settings }, (world) => {
    world.settings.senses = { sees: true, ...LIMITS, ...limits };
    const begin = world.start.bind(world);
    world.start = () => begin({ senses });
  });
  function post(chat, user, names, { media = "image", ...more } = {}) {
    const segments = names.map(() => ({ kind: "media", media }));
    const options = {
      attachments: names.map((name, segment) => ({ segment, url: `https://a.invalid/${name}` })),
      ...more,
    };
    return chat === "private" ? world.private(user, segments, options) : world.group(500, user, segments, options);
  }
  return { world, eyes, senses, post, prompt: () => world.model.calls.at(-1)?.prompt };
}

function hold(eyes) {
  const held = { release() {} };
  const released = new Promise<void>((resolve) => Object.assign(held, { release: resolve }));
  eyes.answer = (name) => released.then(() => ({ text: `picture of ${name}` }));
  return held;
}

describe("a picture for the persona", () => {
  it("is withheld, and costs no turn, if the word filter catches its caption", async () => {
    const { world, post, prompt } = await start();
    world.settings.wordFilter = compileFilter({ words: ["casino"], patterns: [], incoming: true });
    await post("private", 20001, ["casino"]);
    await world.pass(MINUTE);
    expect([world.model.calls, await world.alerts()]).toEqual([[], ["filter:incoming"]]);
    await post("private", 20001, ["cat"]);
    expect(prompt()).toContain("picture of cat");
    expect(prompt()).not.toContain("casino");
  });

  it("is captioned once, however many send it at once or later", async () => {
    const { world, eyes, post, prompt } = await start();
    const held = hold(eyes);
    await post("private", 1, ["cat"]);
    await post("private", 2, ["cat"], { quotedText: "earlier" });
    expect(world.model.calls).toEqual([]);
    held.release();
    await world.settle();
    await post("private", 3, ["cat"]);
    expect(eyes.asked).toEqual(["cat"]);
    expect(world.model.calls.filter((call) => call.prompt.includes('"picture of cat"]'))).toHaveLength(3);
    expect(prompt() + (await world.dump())).not.toContain("a.invalid");
  });

  it("holds its turn only until the ceiling, and is searchable once the caption comes", async () => {
    const { world, eyes, post, prompt } = await start();
    const held = hold(eyes);
    await post("private", 1, ["cat"]);
    await world.pass(19 * SECOND);
    await post("private", 1, ["dog"]);
    expect(world.model.calls).toEqual([]);
    await world.pass(SECOND);
    expect(prompt()).not.toContain("picture of");
    held.release();
    await world.pass(3 * SECOND);
    expect((await world.search("qq:private:1", "cat"))[0]).toContain("picture of cat");
  });

  it.each([
    ["broken", 1],
    ["busy", 2],
  ])("stays a placeholder after a %s call, which is repeated only if unbilled", async (kind, calls) => {
    const { world, eyes, post } = await start();
    eyes.answer = () => ({ failure: { kind, problem: verbatim("No."), fix: verbatim("") } });
    await post("private", 1, ["cat"]);
    await post("private", 1, ["cat"]);
    expect(world.model.calls).toHaveLength(2);
    expect(eyes.asked).toHaveLength(calls);
  });

  it("is answered, and not paid for again, after a crash during its call", async () => {
    const { world, eyes, post } = await start();
    hold(eyes);
    await post("private", 1, ["cat"]);
    await world.restart();
    await world.pass(SECOND);
    expect(world.model.calls).toHaveLength(1);
    expect(eyes.asked).toEqual(["cat"]);
  });

  it("is capped by message, speaker and day, whatever is withdrawn", async () => {
    const { world, eyes, post } = await start({ perMessage: 2, perSpeakerPerDay: 3, perDay: 4 });
    await world.recall(await post("private", 1, ["a", "b", "c"]));
    await post("private", 1, ["d", "e"]);
    await post("private", 2, ["f", "g"]);
    await world.skip(DAY);
    await post("private", 1, ["h"]);
    expect(eyes.fetched).toEqual(["a", "b", "d", "f", "h"]);
    expect(world.model.calls).toHaveLength(4);
  });

  it("is not captioned past the budget", async () => {
    const { eyes, post } = await start({}, { budget: { tokensPerDay: 1000 } });
    await post("private", 1, ["cat"]);
    expect([eyes.fetched, eyes.asked]).toEqual([["cat"], []]);
  });

  it.each(["during", "after"])("leaves nothing when it is withdrawn %s its call", async (when) => {
    const { world, eyes, post } = await start();
    const held = hold(eyes);
    const message = await post("private", 1, ["cat"]);
    if (when === "after") held.release();
    await world.pass(3 * SECOND);
    await world.recall(message);
    held.release();
    await world.pass(3 * SECOND);
    expect(await world.rows("captions")).toEqual([]);
    expect(await world.dump()).not.toContain("picture of");
  });

  it("leaves nothing, and breaks no job, when its chat is removed during its call", async () => {
    const { world, eyes, post } = await start();
    const held = hold(eyes);
    await post("private", 1, ["cat"]);
    await world.private(1, "/forget all");
    await world.pass(3 * SECOND);
    held.release();
    await world.pass(3 * SECOND);
    expect(await world.dump()).not.toContain("picture of");
  });
});

describe("in a group", () => {
  it("fetches only what is quoted or came just before a mention, and drops the other links", async () => {
    const { world, eyes, post, prompt } = await start();
    const quoted = await post("group", 1, ["quoted"]);
    await post("group", 1, ["old"]);
    await world.skip(10 * MINUTE);
    await post("group", 2, ["a", "b", "c", "d"]);
    expect(eyes.fetched).toEqual([]);
    await world.group(500, 3, "这是什么", { mention: true, quotes: quoted.platformId });
    expect(eyes.asked).toEqual(["quoted", "b", "c", "d"]);
    expect(prompt()).toContain("picture of quoted");
    await world.skip(HOUR);
    expect(await world.dump()).not.toContain("a.invalid");
    await world.skip(30 * DAY);
    expect([await world.rows("attachments"), await world.rows("captions")]).toEqual([[], []]);
  });

  it("counts stickers within a cap, and captions and reports one from its third time", async () => {
    const { world, eyes, senses, post } = await start({ stickersPerDay: 5 });
    for (const name of ["wave", "rare", "wave", "wave", "wave", "late"])
      await post("group", 1, [name], { media: "sticker" });
    await world.crash();
    world.clock.jump(2 * MINUTE);
    const { store, clock, log, settings } = world;
    const seen = [];
    const features = [{ on: { seen: async (_, it) => void seen.push(it) } }];
    const transactions = createEngine({ store, clock, log, settings, features });
    const job = senseJob({ transactions, senses }, world.qq.connector());
    for (const _ of [1, 2]) await job("qq:group:500", new AbortController().signal);

    expect(eyes.fetched).toEqual(["wave", "rare", "wave", "wave", "wave"]);
    expect(eyes.asked).toEqual(["wave"]);
    const sighting = { conversation: "qq:group:500", isSticker: true, caption: "picture of wave", type: "image/gif" };
    expect(seen).toMatchObject([4, 5].map((message) => ({ ...sighting, message, bytes: bytesOf("wave") })));
  });
});

it("captions the operator's file through the cache, and refuses one that is no picture", async () => {
  const { world, eyes, senses, post } = await start();
  expect(await captionBytes(world.engine, senses, bytesOf("cat"))).toMatchObject({ caption: "picture of cat" });
  await world.recall(await post("private", 1, ["cat"]));
  await captionBytes(world.engine, senses, bytesOf("cat"));
  expect(await captionBytes(world.engine, senses, Buffer.from("<html>"))).toEqual({
    problem: "It is not a PNG, JPEG, GIF or WebP picture.",
  });
  expect(eyes.asked).toEqual(["cat"]);
});
