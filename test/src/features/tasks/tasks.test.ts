import { expect, it } from "vitest";
import { DAY, HOUR, MINUTE } from "../../../../src/base/clock.js";
import { verifyDiary } from "../../../../src/features/diary/diary.js";
import { nextStep } from "../../../../src/features/tasks/job.js";
import { postEvent } from "../../../../src/features/tasks/mailbox.js";
import { forget } from "../../../../src/forget/forget.js";
import { setMuted } from "../../../../src/outbox/proactive.js";
import { say } from "../../../simulators/model.js";
import { failing, later } from "../../../support/stand-ins.js";
import { startWorld } from "../../../support/world.js";

const OWNERS = "qq:private:9";
const tasked = ({ model }) => model.calls.filter(({ prompt }) => prompt.includes("主人交给你的事"));

it("the gate takes each call in its order", () => {
  const order = {
    isStopping: "stop",
    hasVisitToClose: "close",
    isAsleep: "sleep",
    isVisiting: "visit",
    hasTask: "work",
    hasPersonalTime: "personal",
    none: "park",
  };
  const from = (first) => Object.fromEntries(Object.keys(order).map((key, n) => [key, n >= first]));
  expect(Object.keys(order).map((_, first) => nextStep(from(first) as never))).toEqual(Object.values(order));
});

it("lives a whole life by mailbox events, with a crash after each step", async () => {
  const world = await startWorld({ owners: [9] });
  world.model.script = ({ prompt, turn }) => {
    if (prompt.includes("主人交给你的事"))
      return prompt.includes("查到一半")
        ? { ...say("查好了"), work: { done: true } }
        : { work: { progress: "查到一半" } };
    if (prompt.includes("自己的时间")) return { diary: "想了想薄荷", observe: "薄荷为什么总死" };
    if (turn === "self") return {};
    return prompt.includes("→ m") && prompt.includes("去睡")
      ? { ...say("晚安"), sleepPlan: { action: "sleep", wakeAt: "+8h" } }
      : undefined;
  };
  /** The event is stored and the process dies before it has been read. */
  const send = async (event) => {
    await world.crash();
    await world.command((tx) => postEvent(tx, event));
    await world.start();
    await world.restart();
  };
  const diary = async () =>
    (await world.rows("diary")).map(({ conversation, turn }) => `${conversation} ${turn ? "entry" : "note"}`);

  await world.private(1, "你好");
  await world.restart();
  await send({ kind: "visit", conversation: "qq:private:1" });
  await world.private(1, "我走啦");
  await send({ kind: "goodbye", conversation: "qq:private:1" });
  expect([(await world.rows("conversations")).at(-1).visitFrom, await world.rows("records")]).toEqual([null, []]);

  await world.private(9, "去睡");
  await send({ kind: "grant_personal", turns: 2 });
  await send({ kind: "task", conversation: OWNERS, text: "查薄荷" });
  await world.live(7 * HOUR);
  expect([tasked(world), await diary()]).toEqual([[], []]);

  await world.restart();
  await world.live(2 * HOUR);
  const lived = world.model.calls
    .slice(4)
    .map(({ turn, prompt }) => `${turn} ${/刚醒|交给你的事|自己的时间/.exec(prompt)}`);
  expect(lived).toEqual(["self 刚醒", "owner 交给你的事", "owner 交给你的事", "self 自己的时间", "self 自己的时间"]);
  expect(world.model.last.prompt).toContain("薄荷为什么总死");

  await world.private(2, "在吗");
  await send({ kind: "stop" });
  await world.private(2, "还在吗");
  await world.live(2 * DAY);
  expect(world.qq.texts).toEqual(["嗯", "嗯", "嗯", "晚安", "查好了", "嗯"]);
  expect(await diary()).toEqual(["self entry", "self entry"]);
  expect(await world.command(verifyDiary)).toEqual({ entries: 2, brokenAt: null });
  expect(await world.status()).toMatchObject({ sleep: { asleep: true }, work: { tasks: 0, personalTurns: 0 } });
});

it.each([
  ["never finishes", {}, 3],
  ["fails", failing("broken"), 1],
])("a task that %s ends within its bound and is reported, muted or not", async (_, answer, calls) => {
  const world = await startWorld({ owners: [9], life: { taskTurns: 3 } });
  await world.command((tx) => setMuted(tx, true));
  world.model.script = () => answer;
  await world.private(9, "/task 查薄荷");
  await world.live(DAY);
  expect([world.model.calls.length, world.qq.texts.at(-1)]).toEqual([calls, "任务 1 没做完就停了。"]);
});

it("a visitor pauses work between its turns, and cannot give a task", async () => {
  const world = await startWorld({ owners: [9] });
  await world.private(1, "/task 帮我干活");
  await expect(
    world.command((tx) => postEvent(tx, { kind: "task", conversation: "qq:private:1", text: "干活" })),
  ).rejects.toThrow("owner's private chat");
  await world.private(9, "/task 查薄荷");
  await world.pass(MINUTE / 2);
  expect(tasked(world)).toEqual([]);
  await world.pass(2 * MINUTE);
  expect(tasked(world).length).toBeGreaterThan(0);
});

it.each([[{ person: "qq:9" }], [{ message: 1 }]])(
  "forgetting %j ends a task in flight, and leaves nothing of it",
  async (target) => {
    const world = await startWorld({ owners: [9] });
    const answer = later();
    world.model.next(answer);
    await world.private(9, "/task 查 plum");
    await world.command((tx) => forget(tx, target));
    answer.give({ ...say("plum 查到了"), diary: "plum" });
    await world.live(HOUR);
    expect([world.model.calls.length, (await world.dump()).includes("plum")]).toEqual([1, false]);
  },
);

it("personal time ends when one of its turns fails", async () => {
  const world = await startWorld();
  world.model.script = () => failing("broken");
  for (const _ of [1, 2]) {
    await world.command((tx) => postEvent(tx, { kind: "grant_personal", turns: 20 }));
    await world.live(HOUR);
  }
  expect(world.model.calls).toHaveLength(2);
});

it("stops one task in the middle of its call, and goes on with the next", async () => {
  const world = await startWorld({ owners: [9] });
  const slow = later();
  world.model.script = ({ prompt }) =>
    prompt.includes('交给你的事："查薄荷"') ? slow : { ...say("多肉查好了"), work: { done: true } };
  for (const words of ["/task 查薄荷", "/task 查天气", "/task 查多肉"]) await world.private(9, words);
  await world.live(2 * MINUTE);
  for (const words of ["/停止任务 2", "/任务列表"]) await world.private(9, words);
  expect(world.qq.texts.at(-1)).toMatch(/^任务 1：.* 1 \/ 8 轮\n任务 3：.* 0 \/ 8 轮\n\/停止任务/);
  await world.private(9, "/stoptask 1");
  slow.give({ ...say("薄荷查好了"), work: { done: true } });
  await world.live(3 * MINUTE);
  await world.private(9, "/stoptask 1");
  expect(world.qq.texts.slice(-3)).toEqual(["已停止任务 1。", "多肉查好了", "没有进行中的任务 1。"]);
  expect(tasked(world)).toHaveLength(2);
});
