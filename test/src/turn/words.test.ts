import { describe, expect, it } from "vitest";
import { HOUR } from "../../../src/base/clock.js";
import { say } from "../../simulators/model.js";
import { startWorld } from "../../support/world.js";

const LONG = "周末要不要一起去植物园看看";

describe("a model's words", () => {
  it("are cleaned before they go out, also those of a second call", async () => {
    const world = await startWorld();
    world.model.next({ replyPlan: { action: "reply" } }, "{say: ['小满：**在呢**<|im_end|>', '[图片]']}");
    await world.private(1, "在吗");
    expect(world.qq.texts).toEqual(["在呢"]);
    expect((await world.rows("calls")).map(({ quality }) => quality)).toEqual(["clean", "repaired"]);
  });

  it("are a choice to listen if they stand for silence, and a failure if they are only markup", async () => {
    const world = await startWorld();
    world.model.next(say("NO_REPLY"), say("<tool_call>x</tool_call>"));
    await world.private(1, "嗯");
    expect(JSON.parse((await world.rows("turns"))[0].decision).replyPlan.action).toBe("listen");
    await world.private(2, "查一下");
    expect(await world.status()).toMatchObject({ messages: { pending: 1 }, turns: { failed: 1 } });
    expect(world.qq.texts).toEqual([]);
    expect((await world.rows("calls")).map(({ quality }) => quality)).toEqual(["clean", "unusable"]);
  });

  it.each([
    [["@qq:20001 对的"], [["对的", ["qq:20001"]]]],
    [["@qq:20001，对的"], [["对的", ["qq:20001"]]]],
    [['@qq:20001("用户20001") 对的'], [["对的", ["qq:20001"]]]],
    [["@qq:20001", "对的"], [["对的", ["qq:20001"]]]],
    [["我同意@qq:20001 的话"], [["我同意用户20001的话", ["qq:20001"]]]],
    [["qq:20001 说得对"], [["用户20001说得对", []]]],
    [["@qq:29999 对的"], [["对的", []]]],
    [["ask @qq:20001 about it"], [["ask 用户20001 about it", ["qq:20001"]]]],
    [["@qq:29999@qq:20001 hi"], [["hi", ["qq:20001"]]]],
    [["hi@qq:20001"], [["hi 用户20001", ["qq:20001"]]]],
    [["@qq:20001hello"], [["hello", ["qq:20001"]]]],
    [["@qq:200012hello"], [["hello", []]]],
    [["加我qq:123456，仓库是 git@host:repo"], [["加我qq:123456，仓库是 git@host:repo", []]]],
  ])("name an account only as a real mention: %j", async (said, sent) => {
    const world = await startWorld();
    world.model.next(say(...said));
    await world.group(5, 20001, "对吧", { mention: true });
    expect(world.qq.attempts.map(({ text, mentions }) => [text, mentions])).toEqual(sent);
  });

  it("hold a sentence once in a reply, though short ones may repeat", async () => {
    const world = await startWorld();
    world.model.next(say("哈哈哈哈哈哈", "哈哈哈哈哈哈", `${LONG}？${LONG}？好。`, `${LONG}！`, "好"));
    await world.private(1, "好无聊");
    expect(world.qq.texts).toEqual(["哈哈哈哈哈哈", "哈哈哈哈哈哈", `${LONG}？好。`, "好"]);
  });

  it.each([
    ["答案是 3.14 左右吧。", "答案是 31.4 左右吧。"],
    ["1+1=2 是对的吗啊", "1-1=2 是对的吗啊"],
    ["明天最低 -5 度左右", "明天最低 5 度左右"],
  ])("keep sentences that differ only in a sign: %s", async (...said) => {
    const world = await startWorld();
    world.model.next(say(...said));
    await world.private(1, "算算");
    expect(world.qq.texts).toEqual(said);
  });

  it("hold a long sentence twice an hour in one chat, and the persona is told", async () => {
    const world = await startWorld();
    world.model.script = () => say("好", LONG);
    for (const words of ["一", "二", "三", "四"]) await world.private(1, words);
    expect(world.qq.texts).toEqual(["好", LONG, "好", LONG, "好", "好"]);
    expect(world.model.last.prompt).toContain("已经说过两遍");
    await world.private(2, "一");
    await world.skip(HOUR);
    await world.private(1, "五");
    expect(world.qq.texts.slice(6)).toEqual(["好", LONG, "好", LONG]);
  });

  it("take six sends at most, however they are split", async () => {
    const world = await startWorld({}, ({ qq }) => Object.assign(qq, { maxTextLength: 20 }));
    world.model.next(say(Array.from({ length: 30 }, (_, n) => `这是要说的第${n}件事情。`).join("")));
    await world.private(1, "讲讲");
    expect(world.qq.texts).toHaveLength(6);
    expect((await world.status()).outbox).toMatchObject({ pending: 0, cancelled: 24 });
  });

  it("answer a message of many pages once, after the last", async () => {
    const world = await startWorld();
    world.model.script = ({ prompt }) => say(prompt.includes("结尾") ? "看完了" : "前面写得不错");
    await world.private(1, `帮我看看${"字".repeat(20_000)}结尾`);
    expect(world.model.calls.length).toBeGreaterThan(5);
    expect(world.model.last.prompt).toContain('你打了 "前面写得不错"');
    expect(world.model.last.prompt).toContain("帮我看看");
    expect(world.qq.texts).toEqual(["看完了"]);
  });
});
