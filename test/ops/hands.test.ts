import { spawn } from "node:child_process";
import { once } from "node:events";
import { resolve } from "node:path";
import { expect, it, onTestFinished } from "vitest";
import { say } from "../simulators/model.js";
import { freePort } from "../simulators/napcat.js";
import { prepareBridge, until } from "../support/bridge.js";

const SERVER = resolve("test/simulators/mcp-server.mjs");

it("an owner's turn uses real MCP servers over stdio and HTTP, within a timeout and a size cap, and a visitor's is offered none", async () => {
  const port = await freePort();
  const remote = spawn(process.execPath, [SERVER, String(port)]);
  onTestFinished(() => void remote.kill());
  await once(remote.stdout, "data");
  const mcp = {
    near: { command: process.execPath, args: [SERVER], timeoutSeconds: 1 },
    far: { url: `http://127.0.0.1:${port}/mcp`, headers: { authorization: "Bearer mcp-token" } },
    gone: { command: "no-such-program-here" },
  };
  const bridge = await prepareBridge({ owners: [30001], mcp });
  const { qq, model } = bridge;
  const tools = [
    { name: "mcp.near.today", arguments: { city: "南京" } },
    { name: "mcp.far.today", arguments: { city: "杭州" } },
    { name: "mcp.near.hang" },
  ];
  model.script = ({ prompt }) =>
    prompt.includes("的结果")
      ? say("查到了")
      : prompt.includes("mcp.near.today") && prompt.includes("mcp.far.today")
        ? { tools }
        : say("还没连上");
  await bridge.start();
  await until(async () => {
    const count = model.calls.length;
    qq.private(30001, `天气 ${count}`);
    return /mcp.near.today.*mcp.far.today/s.test((await model.call(count + 1)).prompt);
  });
  await qq.sees("private:30001", "查到了");
  const { prompt } = model.calls.find((call) => call.prompt.includes("的结果"));
  expect(prompt).toMatch(/南京多云.*\[后略\]\n.*杭州多云.*\n.*hang.*unknown: no usable answer/);
  expect([prompt.length < 12_000, /^# Rules/m.test(prompt)]).toEqual([true, false]);

  qq.private(20001, "天气");
  await qq.sees("private:20001", "还没连上");
  expect((await bridge.status()).alerts).toMatchObject([
    { cause: "mcp:gone", problem: expect.stringContaining("ENOENT") },
  ]);
  expect(await bridge.stop("SIGTERM")).toBe(0);
});

it("the operator answers QQ's requests, gives a task and verifies the diary from the command line", async () => {
  const bridge = await prepareBridge({ owners: [30001] });
  const { qq, model } = bridge;
  await bridge.start();
  qq.emit({ post_type: "request", request_type: "friend", user_id: 20001, comment: "花友", flag: "1798190001" });
  qq.emit({
    post_type: "request",
    request_type: "group",
    sub_type: "invite",
    group_id: 600,
    user_id: 20002,
    flag: "77",
  });
  qq.emit({ post_type: "request", request_type: "group", sub_type: "add", group_id: 500, user_id: 20003, flag: "78" });
  expect((await bridge.run("requests")).stdout).toMatch(
    /^2 .*invites to group 600.*\n1 .*waiting +qq:20001 +"花友"\n$/,
  );
  await bridge.run("requests approve 1 --remark 花友");
  await bridge.run("requests decline 2");
  await until(() => qq.asked(/^set_.*_add_request$/).length === 2);
  expect(qq.asked(/^set_.*_add_request$/)).toEqual([
    { flag: "1798190001", approve: true, remark: "花友" },
    { flag: "77", approve: false, sub_type: "invite" },
  ]);
  qq.account.friends.add(20001);
  qq.notice("friend_add", { user_id: 20001 });
  await until(async () => (await bridge.status()).friendRequests.confirmed === 1);

  model.next({ ...say("办好了"), work: { done: true }, diary: "今天干了点活" });
  qq.private(30001, "/help");
  await until(() => qq.seen("private:30001").some((text) => text.includes("/task")));
  await bridge.run("life task 查一下薄荷");
  await qq.sees("private:30001", "办好了");
  expect((await bridge.run("diary verify")).stdout).toBe("The chain is whole: 1 entries.\n");
});
