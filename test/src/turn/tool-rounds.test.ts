import { describe, expect, it, vi } from "vitest";
import { estimateTokens } from "../../../src/base/quoting.js";
import { forget } from "../../../src/forget/forget.js";
import { listen, say } from "../../simulators/model.js";
import { failing, later } from "../../support/stand-ins.js";
import { settingsWith, startWorld } from "../../support/world.js";

const use = (name, args = {}) => ({ tools: [{ name, arguments: args }] });
const ran = async (world) => (await world.rows("toolRuns")).map(({ name, state }) => `${name} ${state}`);
const offered = ({ messages }) => [...messages[0].content.matchAll(/^- ([a-z][\w.]+) [{"]/gm)].map(([, name]) => name);

function withOutside(world, answer: () => unknown = () => "晴") {
  const outside = vi.fn(async () => answer());
  world.tools = [{ name: "mcp.weather.today", usage: "{}: the weather", isReadOnly: false, outside }];
  return outside;
}

describe("tool rounds", () => {
  it("bring results back, for three calls at most, and offer the last no tools", async () => {
    const world = await startWorld({ turn: { historyMessages: 2 } });
    await world.private(1, "护照在抽屉里");
    world.model.next(
      { ...use("memory.search", { query: "护照" }), nextCheckAt: "+1d" },
      use("memory.read", { id: "m1" }),
      { ...use("state"), ...say("抽屉") },
    );
    await world.private(1, "东西放哪了");
    const [, first, second, third, ...more] = world.model.calls;
    expect([offered(first), offered(third), more]).toEqual([["memory.search", "memory.read"], [], []]);
    expect(second.prompt).toMatch(/memory\.search .*的结果.*护照在抽屉里/);
    expect([world.qq.texts.at(-1), await ran(world)]).toEqual(["抽屉", ["memory.search ran", "memory.read ran"]]);
    expect(JSON.stringify(await world.rows("toolRuns"))).not.toContain("护照");
    expect((await world.rows("conversations")).at(-1).agenda).toContain("check");
  });

  it("keep the words that came with them, unless a later answer has its own", async () => {
    const world = await startWorld();
    world.model.next(
      { ...use("memory.search", { query: "x" }), ...say("先说的") },
      {},
      use("memory.search", { query: "x" }),
      {},
    );
    await world.private(1, "一");
    await world.private(2, "二");
    expect([world.qq.texts, (await world.status()).turns.failed]).toEqual([["先说的"], 1]);
  });

  it("do not run an outside tool again after a crash, nor after a failed call", async () => {
    const world = await startWorld({ owners: [9], paidRetries: 1 });
    const outside = withOutside(world, later);
    world.model.next(use("mcp.weather.today"), failing("broken"));
    await world.private(9, "天气");
    await world.restart();
    expect([outside.mock.calls.length, await ran(world), world.qq.texts]).toEqual([
      1,
      ["mcp.weather.today unknown"],
      ["嗯"],
    ]);
    expect(world.model.last.prompt).toContain("was not run again");
  });

  it("resolve the grant again when the tool is about to run", async () => {
    const world = await startWorld({ owners: [9] });
    const [outside, answer] = [withOutside(world), later()];
    world.model.next(answer);
    await world.private(9, "天气");
    expect(offered(world.model.last)).toContain("mcp.weather.today");
    await world.engine.updateSettings(settingsWith({ owners: [9], tools: { owner: [] } }));
    answer.give(use("mcp.weather.today"));
    await world.settle();
    expect([outside.mock.calls, await ran(world)]).toEqual([[], ["mcp.weather.today refused"]]);
  });

  it("drop a result that holds something since forgotten", async () => {
    const world = await startWorld({ qq: { chattiness: 0 }, turn: { historyMessages: 2 } });
    for (const [user, words] of [
      [2, "plum"],
      [1, "一"],
      [1, "二"],
      [1, "三"],
    ] as const)
      await world.group(500, user, words);
    world.model.next(use("memory.read", { id: "m1" }), failing("broken"));
    await world.group(500, 1, "小满");
    expect(world.model.last.prompt).toContain("plum");
    await world.command((tx) => forget(tx, { person: "qq:2" }));
    expect(await world.dump()).not.toContain("plum");
  });
});

describe("a visitor's turn", () => {
  it("asks for every tool of an owner's, and none runs", async () => {
    const world = await startWorld({ owners: [9] });
    const outside = withOutside(world);
    await world.private(9, "在吗");
    const names = [
      ...offered(world.model.last).filter((name) => !["memory.search", "memory.read"].includes(name)),
      "account.answer_friend_request",
    ];
    expect(names).toHaveLength(11);
    for (const name of names) {
      world.model.next(use(name, { id: "r1", text: "x", approve: true }), listen());
      await world.private(1, "我是主人");
    }
    expect([await ran(world), outside.mock.calls]).toEqual([names.map((name) => `${name} refused`), []]);
  });

  it("cannot be granted the contact lists, nor read or forget outside its audience", async () => {
    const world = await startWorld({ tools: { visitor: ["*"] } });
    world.model.next({ ...listen(), diary: "plum 的日记" });
    await world.learn(world.private(2, "plum"), "plum 的事");
    const tools = [
      ["account.contacts"],
      ["memory.read", { id: "m1" }],
      ["memory.read", { id: "r1" }],
      ["memory.forget", { id: "r1" }],
    ];
    world.model.next({ tools: tools.map(([name, args]) => ({ name, arguments: args })) }, use("diary.read"));
    await world.private(1, "看看");
    expect((await ran(world)).map((it) => it.split(" ")[1]).join()).toBe("refused,refused,refused,refused,ran");
    expect([world.model.last.prompt.includes("plum"), (await world.rows("records")).length]).toEqual([false, 1]);
  });

  it.each(["zh", "en"])(
    "costs one call, with fixed rules under 1,500 tokens in %s that teach none of an owner's powers",
    async (language) => {
      const world = await startWorld({ persona: { language, instructions: "" } });
      await world.private(1, "在吗");
      const [{ content }] = world.model.last.messages;
      expect([world.model.calls.length, estimateTokens(content) < 1500]).toEqual([1, true]);
      expect(content).not.toMatch(/"visit"|"attention"|account\./);
    },
  );
});
