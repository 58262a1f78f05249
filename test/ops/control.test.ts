import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { say } from "../simulators/model.js";
import { prepareBridge, until } from "../support/bridge.js";

it("takes a group from trial to live from the command line, while the bridge runs", async () => {
  const bridge = await prepareBridge({ trial: ["qq:group:500"], filter: { words: ["六合彩"] } });
  const { qq, model } = bridge;
  const drafts = async () => JSON.parse((await bridge.run("drafts --json")).stdout);
  model.script = () => ({ say: ["周六见"], replyPlan: { action: "reply", reason: "他在约我" } });
  await bridge.start();
  qq.group(500, 20001, "周六去吗", { mention: true });
  const draft = await until(async () => (await drafts())[0]);
  expect([draft, qq.seen("group:500")]).toMatchObject([{ id: 1, conversation: "qq:group:500", text: "周六见" }, []]);
  expect((await bridge.run("drafts")).stdout).toMatch(/"周六见"\n +Reason: "他在约我"\n +\d+ tokens/);
  expect((await bridge.run("status")).stdout).toMatch(/Drafts +1 waiting.*\nOn trial +qq:group:500/);

  expect(await bridge.run("drafts send 1 别买 六合彩")).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('("drafts force 1")'),
  });
  await bridge.run("drafts force 1 别买 六合彩");
  await qq.sees("group:500", "别买 六合彩");

  await bridge.run("control trial 500 off");
  model.script = () => say("来了");
  qq.group(500, 20002, "在吗", { mention: true });
  await qq.sees("group:500", "来了");
  expect(await drafts()).toEqual([]);
}, 120_000);

it("quiet and a block hold in a running bridge, and an import leaves the blocked out", async () => {
  const bridge = await prepareBridge();
  const { qq, model } = bridge;
  model.script = () => say("在");
  await bridge.start();
  qq.group(500, 20001, "一", { mention: true });
  await qq.sees("group:500", "在");
  for (const command of ["quiet 500 forever", "block 20002", "hours 500 23:00-08:00"])
    expect((await bridge.run(`control ${command}`)).code).toBe(0);
  expect((await bridge.run("control")).stdout).toMatch(/Quiet +qq:group:500\nBlocked +qq:20002\n.*23:00-08:00/);
  qq.group(500, 20001, "二", { mention: true });
  qq.private(20002, "三");
  qq.private(20003, "四");
  await qq.sees("private:20003", "在");
  await bridge.run("control say 500 今晚 停电");
  await qq.sees("group:500", "今晚 停电");
  expect([qq.seen("group:500"), qq.seen("private:20002")]).toEqual([["在", "今晚 停电"], []]);

  const line = {
    conversation: "qq:group:500",
    id: "x",
    speaker: { id: "qq:20002", name: "乙" },
    at: 1.7e12,
    text: "旧",
  };
  writeFileSync(join(bridge.home, "old.jsonl"), JSON.stringify(line));
  expect((await bridge.run("import old.jsonl")).stdout).toMatch(/Imported 0 .*blocked: 1/);
}, 120_000);
