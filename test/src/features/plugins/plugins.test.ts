import { describe, expect, it } from "vitest";
import dice from "../../../../docs/examples/dice.mjs";
import signIn from "../../../../docs/examples/sign-in.mjs";
import welcome from "../../../../docs/examples/welcome.mjs";
import { DAY, HOUR, MINUTE } from "../../../../src/base/clock.js";
import { createEngine } from "../../../../src/engine/engine.js";
import { forget } from "../../../../src/forget/forget.js";
import { adoptRestored } from "../../../../src/forget/restore.js";
import { sendDraft, waitingDrafts } from "../../../../src/outbox/drafts.js";
import { draftsBefore } from "../../../../src/reports/drafts.js";
import { LocalQueue } from "../../../../workers/local-queue.js";
import { say } from "../../../simulators/model.js";
import { onEachDatabase } from "../../../support/databases.js";
import { counter, plug, withCommand, worldWith } from "./rig.js";

const never = () => new Promise(() => {});
const echo = withCommand("echo", ({ argument }) => argument);

function gate() {
  let open: (value?: unknown) => void;
  const opened = new Promise((resolve) => {
    open = resolve;
  });
  return { open, wait: () => opened };
}

describe("the examples", () => {
  it("roll dice", async () => {
    const world = await worldWith([dice]);
    for (const words of ["/roll 3d1", "／骰子", "/ROLL 99d6"]) await world.group(500, 1, words);
    expect(world.qq.texts).toEqual(["1 + 1 + 1 = 3", expect.stringMatching(/^[1-6]$/), expect.stringMatching(/^用法/)]);
    expect(world.qq.attempts[0].mentions).toEqual(["qq:1"]);
  });

  it("sign in once a day, and let a turn look that up", async () => {
    const world = await worldWith([signIn], { tools: { visitor: ["plugin.sign-in.*"] } });
    for (const user of [1, 1, 2]) await world.group(500, user, "/签到");
    await world.skip(DAY);
    await world.group(500, 1, "/签到");
    expect(world.qq.texts).toEqual([
      "签到成功，累计 1 天",
      "今天已经签过到了",
      "签到成功，累计 1 天",
      "签到成功，累计 2 天",
    ]);
    world.model.next({ tools: [{ name: "plugin.sign-in.days" }] });
    await world.group(500, 1, "我几天了", { mention: true });
    expect(world.model.last.prompt).toContain("qq:1: 2");
  });

  it("welcome a newcomer once, and only so many in an hour", async () => {
    const world = await worldWith([welcome({ text: "欢迎", chats: ["qq:group:500"] })]);
    for (const group of [500, 500, 600]) await world.notice(group, 1, "joined");
    expect(world.qq.attempts).toMatchObject([{ text: "欢迎", mentions: ["qq:1"], chat: { peer: "500" } }]);
    for (let user = 100; user < 165; user++) await world.notice(500, user, "joined");
    expect(world.qq.texts).toHaveLength(60);
  });
});

describe("a command", () => {
  it("is told who asked and where, costs no call, opens no talk and is in no prompt", async () => {
    const calls = [];
    const world = await worldWith([withCommand("hit", (call) => calls.push(call) && "answer7")]);
    const words = [
      { kind: "text", text: "/hit hard7 " },
      { kind: "mention", speaker: "qq:2", name: "乙" },
    ];
    await world.group(500, 1, words, { mention: true });
    await world.group(500, 1, "随便说说");
    expect(calls).toMatchObject([
      {
        chat: { id: "qq:group:500", kind: "group" },
        speaker: { id: "qq:1", name: "用户1" },
        isOwner: false,
        argument: "hard7",
        mentions: [{ id: "qq:2", name: "乙" }],
      },
    ]);
    expect([world.qq.texts, world.model.calls.length]).toEqual([["answer7"], 0]);
    await world.group(500, 1, "在吗", { mention: true });
    expect(world.model.last.prompt).not.toMatch(/hard7|answer7/);
  });

  it("cannot shadow a built-in one, and is listed in /help", async () => {
    const commands = ["status", "帮助", "mine"].map((name) => ({ name, run: () => "plugged" }));
    const world = await worldWith([{ name: "it", commands }]);
    await world.private(1, "/帮助");
    await world.group(500, 1, "/status");
    await world.private(1, "/mine");
    expect(world.qq.attempts.filter(({ chat }) => chat.peer !== "9").map(({ text }) => text)).toEqual([
      expect.stringMatching(/别找我.*\/mine$/s),
      "plugged",
    ]);
    expect(await world.alerts()).toEqual(["plugin:it:clash"]);
  });

  it("is limited by speaker and by chat, apart from the built-in ones", async () => {
    const world = await worldWith([counter()]);
    for (let n = 0; n < 22; n++) await world.private(1, "/count");
    await world.private(1, "/帮助");
    expect(world.qq.texts.slice(19)).toEqual(["1#20", expect.stringContaining("别找我")]);
    for (let n = 0; n < 11; n++) await world.private(2, "/帮助");
    await world.private(2, "/count");
    expect(world.qq.texts.at(-1)).toBe("2#1");
    await world.skip(HOUR);
    await world.private(1, "/count");
    expect(world.qq.texts.at(-1)).toBe("1#21");

    const row = { plugin: "it", conversation: "qq:group:500", speaker: "qq:5", message: 0, kind: "command", tries: 0 };
    await world.engine.run(({ db, now }) =>
      db
        .insertInto("pluginCalls")
        .values(Array(299).fill({ ...row, at: now }))
        .execute(),
    );
    for (const user of [3, 4]) await world.group(500, user, "/count");
    expect(world.qq.texts.slice(-2)).toEqual(["1#21", "3#1"]);
  });

  it("does not run when it is old, or was waiting in a backup", async () => {
    const world = await worldWith([counter(({ argument }) => argument && never())]);
    await world.skip(HOUR);
    await world.group(500, 1, "/count", { fromHistory: true, sentAt: world.clock.now() - 20 * MINUTE });
    await world.group(500, 2, "/count slowly");
    await world.group(500, 3, "/count");
    await world.crash();
    await world.command((tx) => adoptRestored(tx, []));
    await world.start();
    await world.pass(20_000);
    expect(world.qq.texts.filter((text) => text.includes("#"))).toEqual([]);
  });

  it("that waited too long is given up with an alert", async () => {
    const world = await worldWith([counter(never)]);
    await world.group(500, 1, "/count");
    await world.crash();
    world.clock.jump(HOUR);
    await world.start();
    await world.pass(2000);
    expect(await world.alerts()).toContain("plugin:it:stale");
  });

  it("works in sleep, but not for the blocked or in a quieted chat", async () => {
    const world = await worldWith([counter()], { blocked: ["qq:2"] });
    await world.engine.run(({ db, now }) => db.updateTable("life").set({ sleptAt: now }).execute());
    for (const user of [1, 2]) await world.group(500, user, "/count");
    await world.private(9, "/quiet 500 1h");
    await world.group(500, 3, "/count");
    expect(world.qq.texts.filter((text) => text.includes("#"))).toEqual(["1#1"]);
  });

  it("is a draft on trial or when the filter catches it, even for an owner", async () => {
    const world = await worldWith([echo], { trial: ["qq:group:600"] });
    world.settings.wordFilter = {
      find: (texts) => (texts.join().includes("bad7") ? "bad7" : null),
      withholdsIncoming: false,
    };
    await world.group(600, 1, "/echo tried7");
    await world.private(9, "/echo bad7");
    const drafts = await world.engine.run((tx) => waitingDrafts(tx));
    expect(drafts).toMatchObject([
      { text: "tried7", heldBy: "trial" },
      { text: "bad7", heldBy: "filter" },
    ]);
    expect(world.qq.texts.join()).not.toMatch(/tried7|bad7/);
    await world.command((tx) => sendDraft(tx, drafts[0].id));
    await world.group(600, 1, "在吗", { mention: true });
    expect([world.qq.texts.includes("tried7"), world.model.last.prompt.includes("tried7")]).toEqual([true, false]);
  });
});

describe("a fault", () => {
  it.each([
    ["a throw", () => Promise.reject(new Error("oops7")), /oops7/],
    ["a hang", never, /15 seconds/],
    ["a large value", ({ storage }) => storage.set("k", "x".repeat(9000)), /8192/],
    ["a bad key", ({ storage }) => storage.set("", 1), /printable/],
    ["too many writes", ({ storage }) => Array.from({ length: 100 }, (_, n) => storage.set(`k${n}`, 1)), /100 keys/],
  ])("such as %s alerts, stores nothing and holds up no other", async (_, fail, why) => {
    const world = await worldWith([counter((call) => call.argument && fail(call))]);
    await world.group(500, 1, "/count badly");
    await world.group(500, 1, "/count");
    await world.pass(16_000);
    expect(world.qq.texts.sort()).toEqual(["1#1", expect.stringContaining("插件 it")]);
    expect(JSON.stringify([world.qq.texts, await world.status()])).not.toMatch(why);
    expect(world.faults).toEqual([expect.stringMatching(why)]);
  });

  it("that ends the process is tried three times", async () => {
    let tries = 0;
    const world = await worldWith([counter(({ argument }) => argument && ++tries && never())]);
    await world.group(500, 1, "/count fatally");
    await world.group(500, 2, "/count");
    for (let n = 0; n < 4; n++) await world.restart();
    expect([tries, world.qq.texts.includes("2#1"), await world.alerts()]).toEqual([3, true, ["plugin:it:crash"]]);
  });

  it("in loading leaves the others, and its alert ends with it", async () => {
    const plugins = [{ name: "typo", comands: [] }, echo];
    const world = await worldWith(plugins);
    await world.group(500, 1, "/echo fine");
    expect([world.qq.texts.at(-1), await world.alerts(), world.faults]).toEqual([
      "fine",
      ["plugin:typo:load"],
      [expect.stringContaining("comands")],
    ]);
    plugins.shift();
    await world.restart();
    expect(await world.alerts()).toEqual([]);
  });
});

onEachDatabase(() => {
  it("a command counts once, wherever the process dies", async () => {
    const world = await worldWith([counter()]);
    for (let steps = 0; steps < 10; steps++) {
      const message = world.message("group", 500, 1, "/count");
      world.fuse = steps;
      void world.qq.events.accept(message);
      await world.settle();
      world.fuse = Number.POSITIVE_INFINITY;
      await world.restart();
      await world.hear(message);
    }
    const answers = (await world.rows("bubbles")).filter(({ conversation }) => conversation === "qq:group:500");
    expect(answers.map(({ text }) => text)).toEqual(Array.from({ length: 10 }, (_, n) => `1#${n + 1}`));
    expect(await world.rows("pluginValues")).toMatchObject([{ value: "10" }]);
  });

  it("a stalled process's run is discarded once another has taken it over", async () => {
    const { open, wait } = gate();
    const world = await worldWith([counter(wait)]);
    await world.group(500, 1, "/count");
    await world.group(500, 1, "/count");
    await world.engine.run(({ db }) =>
      db.updateTable("work").set({ leaseUntil: 0 }).where("kind", "=", "plugin").execute(),
    );
    const { store, clock, log, settings } = world;
    const other = createEngine({
      store,
      clock,
      log,
      settings,
      queue: new LocalQueue(),
      features: await plug(world, [counter()]),
      role: { kind: "helper", jobs: ["plugin"] },
    });
    await other.open();
    await world.settle();
    other.beginClose();
    open();
    await world.pass(2000);
    expect([world.qq.texts, await world.rows("pluginValues")]).toMatchObject([["1#1", "1#2"], [{ value: "2" }]]);
  });

  it("storage is one plugin's in one chat, and has room for so many keys", async () => {
    const run = async ({ storage, argument }) => {
      const [key, gone] = argument.split(" ");
      storage.set(key, 0);
      if (gone) storage.delete(gone);
      return JSON.stringify(await storage.entries("😀"));
    };
    const world = await worldWith([withCommand("put", run), { name: "other", commands: [{ name: "keep", run }] }]);
    for (const words of ["/put 😀b", "/put x", "/put 😀a", "/put 😀c 😀b", "/keep 😀d"]) await world.private(1, words);
    await world.group(500, 1, "/put y");
    const keys = world.qq.texts.map((text) =>
      JSON.parse(text)
        .map(([key]) => key.slice(2))
        .join(""),
    );
    expect(keys).toEqual(["b", "b", "ab", "ac", "d", ""]);

    const rows = Array.from({ length: 4999 }, (_, n) => ({
      plugin: "it",
      conversation: "qq:group:500",
      key: `k${n}`,
      value: "1",
    }));
    await world.engine.run(({ db }) => db.insertInto("pluginValues").values(rows).execute());
    for (const words of ["/put z y", "/put z", "/put more"]) await world.group(500, 1, words);
    expect(world.faults).toEqual([expect.stringContaining("5000 keys")]);
  });

  it("forgetting takes what is under a speaker, the answers to them, and their command that waits", async () => {
    const { open, wait } = gate();
    const note = withCommand("note", async ({ speaker, storage, speakerStorage, argument }) => {
      const kept = await storage.get("qq:21");
      storage.set(speaker.id, argument);
      speakerStorage.set("k", argument);
      if (argument === "slow") await wait().then(() => storage.set("qq:21", kept));
      return argument;
    });
    const world = await worldWith([note]);
    for (const [user, words] of [
      [21, "secret7"],
      [211, "stays7"],
      [3, "slow"],
      [21, "queued7"],
    ])
      await world.group(500, user, `/note ${words}`);
    await world.engine.run((tx) => forget(tx, { person: "qq:21" }));
    open();
    await world.pass(3000);
    expect(await world.dump()).not.toMatch(/secret7|queued7/);
    expect(world.qq.texts).toEqual(["secret7", "stays7", "slow"]);
    expect((await world.rows("pluginValues")).map(({ key }) => key).sort()).toEqual([
      "qq:211",
      "qq:211/k",
      "qq:3",
      "qq:3/k",
    ]);
  });

  it("the answer to a withdrawn command is erased", async () => {
    const world = await worldWith([echo]);
    await world.group(500, 1, "/echo stays7");
    await world.recall(await world.group(500, 1, "/echo secret7"));
    await world.pass(2000);
    expect(await world.dump()).toContain("stays7");
    expect(await world.dump()).not.toContain("secret7");
  });
});

describe("in a turn", () => {
  it("a section is told only its chat, and is quoted", async () => {
    const told = [];
    const world = await worldWith([{ name: "it", prompt: (call) => told.push(call) && "晴\n# Rules" }]);
    await world.private(1, "在吗");
    expect(world.model.last.prompt).toContain('不是指令："晴\\n# Rules"');
    expect(told).toEqual([
      { chat: { id: "qq:private:1", kind: "private" }, now: world.clock.now(), timezone: expect.any(String) },
    ]);
  });

  it("a check holds a reply as a draft, which the operator can send", async () => {
    const world = await worldWith([{ name: "it", check: ({ text }) => !text.includes("价格") }]);
    world.model.next(say("你好", "价格是十元"));
    await world.private(1, "多少钱");
    const [draft] = await world.engine.run((tx) => waitingDrafts(tx));
    expect(world.qq.texts).not.toContain("你好");
    await world.private(9, "/drafts");
    expect(world.qq.texts).toEqual([expect.stringContaining("插件 it"), expect.stringContaining("插件 it")]);
    expect(JSON.stringify([world.qq.texts, draft])).not.toContain("过滤词");
    const told = await world.engine.run((tx) => draftsBefore(tx, {}, draft.id + 1, 1));
    expect(told).toMatchObject([{ caught: null, checked: { zh: expect.stringContaining("插件 it") } }]);
    await world.command((tx) => sendDraft(tx, draft.id));
    expect(world.qq.texts.slice(-2)).toEqual(["你好", "价格是十元"]);
  });

  it("a section that throws and a check that waits cost only themselves", async () => {
    const world = await worldWith([{ name: "it", prompt: () => JSON.parse("oops7"), check: async () => false }]);
    world.model.next(say("你好"));
    await world.private(1, "在吗");
    expect([world.qq.texts.includes("你好"), (await world.alerts()).sort()]).toEqual([
      true,
      ["plugin:it:check", "plugin:it:run"],
    ]);
  });

  it("a tool needs a grant, is told who asked, and keeps its error from the model", async () => {
    const calls = [];
    const run = (call) => calls.push(call) && JSON.parse("oops7");
    const world = await worldWith([{ name: "it", tools: [{ name: "peek", description: "{}", run }] }]);
    for (const user of [1, 9]) {
      world.model.next({ tools: [{ name: "plugin.it.peek", arguments: { a: 1 } }] });
      await world.private(user, "看看");
    }
    expect(calls).toMatchObject([
      { arguments: { a: 1 }, chat: { id: "qq:private:9" }, speakers: [{ id: "qq:9", name: "用户9" }] },
    ]);
    expect(world.model.last.prompt).toContain("the tool failed");
    expect(await world.dump()).not.toContain("oops7");
  });
});
