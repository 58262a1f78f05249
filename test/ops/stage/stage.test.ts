import { once } from "node:events";
import { describe, expect, it } from "vitest";
import { configSchema } from "../../../config/schema.js";
import { withStage } from "../../../ops/stage/open.js";
import { verbatim } from "../../../src/base/text.js";
import { getConversation } from "../../../src/chat/conversations.js";
import { updateLife } from "../../../src/chat/life.js";
import { LOOK_MS, VOICE_PATIENCE_MS } from "../../../src/features/stage/director.js";
import { stagedConversations } from "../../../src/features/stage/read.js";
import { enqueueNotice } from "../../../src/outbox/enqueue.js";
import { say } from "../../simulators/model.js";
import { later } from "../../support/stand-ins.js";
import { openedStage, paid, ROOM, SOON, startStage, TOKEN } from "./rig.js";

const PICTURES = { default: { states: { idle: { image: "idle.png" } } } };

describe("the stage", () => {
  it("presents only the persona's delivered words in staged conversations", async () => {
    const { world, watch, answer } = await openedStage();
    const page = await watch();
    world.model.next(say("悄悄话"), say("群里的话"));
    await world.private(20001, "秘密");
    await world.group(500, 20001, "在吗", { mention: true });
    await answer([{ text: "大家好", emotion: "happy", gesture: "nod" }]);
    await world.engine.run(async (tx) => enqueueNotice(tx, await getConversation(tx, ROOM), "通知"));
    await world.settle();
    world.qq.fate = ({ text }) => (text === "被拒" ? { kind: "refused", reason: verbatim("no") } : undefined);
    await answer(["被拒"]);
    await answer(["谢谢"], paid("加油"));

    await page.shows("大家好", "谢谢");
    expect(world.qq.texts).toEqual(["悄悄话", "群里的话", "大家好", "通知", "被拒", "谢谢"]);
    expect(page.lines()).toMatchObject([{ emotion: "happy", gesture: "nod", priority: "reply" }, { priority: "paid" }]);
    expect(JSON.stringify(page.events)).not.toMatch(/悄悄话|秘密|20001|加油/);
  });

  it("refuses a private chat in the config, and again when it reads the store", async () => {
    const conversations = ["qq:private:20001"];
    expect(() => configSchema.parse({ stage: { token: TOKEN, conversations } })).toThrow("never staged");
    const { world } = await startStage();
    await world.private(20001, "秘密");
    expect(await stagedConversations(world.store, { conversations, avatars: {} })).toEqual([]);
  });

  it.each([
    ["zh", '"emotion"，可选 happy、sad'],
    ["en", '"gesture", one of nod, shake'],
  ])("offers its words in %s, to a staged turn only", async (language, offer) => {
    const { world, answer } = await startStage({ settings: { persona: { language } } });
    await answer(["嗯"]);
    expect(world.model.last.prompt).toContain(offer);
    await world.private(20001, "在吗");
    expect(world.model.last.prompt).not.toContain(offer);
  });

  it("shows sleep and thought, but no thought about a private chat", async () => {
    const { world, watch, answer } = await openedStage();
    const page = await watch();
    const states = () => page.events.flatMap(({ rest }) => rest?.state ?? []);
    world.model.next(later());
    await world.private(20001, "秘密");
    await answer(["嗯"]);
    await page.shows("嗯");
    expect(states()).toEqual(["idle"]);

    world.model.next(later());
    await answer([]);
    await world.engine.run((tx) => updateLife(tx, { sleptAt: tx.now, wakeCondition: "explicit_wake" }));
    await world.pass(LOOK_MS);
    await expect.poll(states, SOON).toEqual(["idle", "thinking", "asleep"]);
  });

  it("opens to its own token alone, only to read, and logs no token", async () => {
    const { world, url } = await openedStage({ stage: { avatars: PICTURES }, files: { "idle.png": "png" } });
    const status = async (path, method = "GET") => (await fetch(new URL(path, url), { method })).status;
    expect(await (await fetch(`${url}file-0.png`)).text()).toBe("png");
    for (const path of ["/", "/events", "/wrong/", "/wrong/events", "/wrong/file-0.png", "idle.png", "api/overview"])
      expect(await status(path), path).toBe(404);
    expect(await status("events", "POST")).toBe(404);
    expect(JSON.stringify(world.logs)).toContain("<stage.token>");
    expect(JSON.stringify(world.logs)).not.toContain(TOKEN);

    const { open } = await startStage({ more: { console: { token: TOKEN } } });
    await expect(open()).rejects.toThrow("one of its own");
  });
});

describe("the stage's voice", () => {
  it("is paid for once however many pages watch, and never for none; a new page hears nothing old", async () => {
    const { world, voice, watch, answer } = await openedStage({ speech: { minIntervalSeconds: 0 } });
    await answer(["没人看"]);
    const pages = [await watch(), await watch()];
    await answer([{ text: "有人看", emotion: "happy" }]);
    for (const page of pages) await page.shows("有人看");
    expect(voice.asked).toEqual([{ text: "有人看", emotion: "happy" }]);
    expect(atob(pages[1].lines()[0].audio)).toMatch(/^RIFF/);
    expect((await world.rows("calls")).filter(({ purpose }) => purpose === "speech")).toHaveLength(1);

    const latecomer = await watch();
    await answer(["新的"]);
    await latecomer.shows("新的");
  });

  it("keeps to the speech policy, and the subtitles show regardless", async () => {
    const { world, watch, answer } = await openedStage({ speech: { minIntervalSeconds: 5, maxCharacters: 4 } });
    const page = await watch();
    await answer(["一", "二", "这一句太长了"]);
    await answer(["太早"]);
    await world.pass(5000);
    await answer(["三"]);
    await page.shows("一", "二", "这一句太长了", "太早", "三");
    expect(page.lines().flatMap(({ text, audio }) => (audio ? text : []))).toEqual(["一", "二", "三"]);
  });

  it("is given up when the engine hangs", async () => {
    const { world, voice, watch, answer } = await openedStage({ speech: {} });
    const failure = { kind: "broken", problem: verbatim("It was cut off."), fix: verbatim("") };
    voice.answer = (signal) => once(signal, "abort").then(() => ({ status: null, failure }));
    const page = await watch();
    await answer(["一", "二"]);
    await world.pass(VOICE_PATIENCE_MS);
    await page.shows("一", "二");
    expect(voice.asked).toHaveLength(1);
  });
});

describe("a room that is answered on the stage alone", () => {
  async function aloneStage() {
    const rig = await openedStage({ stage: { alone: [ROOM] } });
    const { world, config } = rig;
    await world.crash();
    await world.start({ connectors: withStage([world.qq.connector()], config, world.clock) });
    const passUntil = (read) => expect.poll(() => world.pass(1000).then(read), SOON);
    const states = async () => (await world.rows("bubbles")).map(({ state }) => state);
    return { ...rig, passUntil, states };
  }
  /** As the open platform's messages come: with no window. */
  const UNANSWERABLE = { limits: { needsWindow: true, maxTextLength: 20 } };

  it("pays for no chat with no page open, and holds a paid answer until one is", async () => {
    const { world, hear, watch, passUntil, states } = await aloneStage();
    const long = "谢谢你".repeat(20);
    await hear("小满在吗", UNANSWERABLE);
    expect(world.model.calls).toEqual([]);
    world.model.next(say(long));
    await hear(paid("加油"), UNANSWERABLE);
    await world.pass(3000);
    expect(await states()).toEqual(["pending"]);

    const page = await watch();
    await passUntil(() => page.lines().map(({ text }) => text)).toEqual([long]);
    expect(await states()).toEqual(["delivered"]);

    await world.qq.events.silence({ kind: "live", peer: "1000" }, world.clock.now() + 600_000);
    await hear("小满在吗", UNANSWERABLE);
    await passUntil(() => page.lines().length).toBe(2);
    expect(world.qq.texts).toEqual([]);
    await world.private(20001, "在吗");
    expect(world.qq.texts).toEqual(["嗯"]);
  });

  it("claims no delivery just after the last page has closed", async () => {
    const { world, hear, watch, passUntil, states } = await aloneStage();
    const page = await watch();
    await hear(paid("加油"));
    await passUntil(states).toEqual(["delivered"]);
    await page.leave();
    await hear(paid("再来"));
    await passUntil(async () => (await world.rows("bubbles"))[1]?.trail).toContain("no stage page is open");
    expect(await states()).toEqual(["delivered", "pending"]);
  });
});

describe("an avatar's files", () => {
  const model = (more = {}) => JSON.stringify({ FileReferences: { Moc: "a.moc3", Textures: ["a.png"], ...more } });
  const live2d = (json, emotions = {}) => ({
    stage: { core: "core.js", avatars: { default: { model: "a.model3.json", emotions } } },
    files: { "core.js": "", "a.moc3": "moc", "a.png": "texture", ...(json && { "a.model3.json": json }) },
  });

  it.each([
    [/states\.idle names .*idle\.png, which is missing/, { stage: { avatars: PICTURES } }],
    [/a\.model3\.json, which is missing/, live2d(null)],
    [/b\.physics3\.json, which is missing/, live2d(model({ Physics: "b.physics3.json" }))],
    [/\.\.\/b\.json, which is outside its folder/, live2d(model({ Pose: "../b.json" }))],
    [/a\.model3\.json is not a Live2D model/, live2d("{")],
    [/has no expression "f01"/, live2d(model(), { happy: { expression: "f01" } })],
  ])("are refused by name: %s", async (message, options) => {
    await expect((await startStage(options)).open()).rejects.toThrow(message);
  });

  it("include the bound expressions and motions that lie in the model's folder unlisted", async () => {
    const { stage, files } = live2d(model(), { happy: { expression: "脸红" } });
    Object.assign(stage.avatars.default, { gestures: { wave: { motion: "招手" } } });
    const loose = { "脸红.exp3.json": "blush", "黑脸.exp3.json": "unbound", "motions/招手.motion3.json": "wave" };
    const { url, watch } = await openedStage({ stage, files: { ...files, ...loose } });
    const { events } = await watch();
    await expect.poll(() => events[0], SOON).toBeDefined();
    const read = async (name) => (await fetch(url + name)).text();
    const { Expressions, Motions } = JSON.parse(await read(events[0].avatars.default.model)).FileReferences;
    expect(Expressions).toEqual([{ Name: "脸红", File: expect.any(String) }]);
    expect([await read(Expressions[0].File), await read(Motions.招手[0].File)]).toEqual(["blush", "wave"]);

    const mistyped = live2d(model(), { happy: { expression: "红脸" } });
    const rig = await startStage({ ...mistyped, files: { ...files, ...loose } });
    await expect(rig.open()).rejects.toThrow("It has: 脸红, 黑脸.");
  });

  it("are found through the model that a page is given", async () => {
    const { url, watch } = await openedStage(live2d(model()));
    const { events } = await watch();
    await expect.poll(() => events[0], SOON).toBeDefined();
    const { FileReferences } = Object(await (await fetch(url + events[0].avatars.default.model)).json());
    expect(await (await fetch(url + FileReferences.Textures[0])).text()).toBe("texture");
  });
});
