import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterEach, beforeEach, expect, it, vi } from "vitest";
import { prepareBridge, until } from "../support/bridge.js";

beforeEach(() => void vi.stubEnv("LC_ALL", "zh_CN.UTF-8"));
afterEach(() => void vi.unstubAllEnvs());

it.skipIf(process.platform === "win32").each([
  [{ LANG: "zh_TW.UTF-8" }, "用法："],
  [{ LC_MESSAGES: "zh_CN.UTF-8", LANG: "en_US.UTF-8" }, "用法："],
  [{ LC_ALL: "C", LANG: "zh_CN.UTF-8" }, "Usage:"],
  [{ LANG: "ja_JP.UTF-8" }, "Usage:"],
  [{}, "Usage:"],
])("with the locale %j, help begins with %s", async (locale, start) => {
  for (const name of ["LC_ALL", "LC_MESSAGES", "LANG"]) vi.stubEnv(name, locale[name]);
  expect((await (await prepareBridge()).run("--help")).stdout.split(" ")[0]).toBe(start);
});

it("gives help, and refuses a wrong command, in Chinese", async () => {
  const bridge = await prepareBridge();
  const entries = (await bridge.run("--help")).stdout.split("\n").filter((line) => /^ {2}\S/.test(line));
  expect(entries.length).toBeGreaterThan(30);
  expect(entries.filter((line) => !/\p{Script=Han}/u.test(line))).toEqual([]);
  const { stdout } = await bridge.run("outbox list --help");
  expect(stdout).toMatch(/^选项：\n +--limit <count> +最多显示多少条 \(默认：50\)$/m);
  expect(stdout).toMatch(/--help +显示命令的帮助/);
  expect(await bridge.run("outbox lsit")).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/^没有这个命令：\n.*'lsit'.*可以列出所有命令/s),
  });
});

it("lists a config's problems in Chinese, whoever words them", async () => {
  const bridge = await prepareBridge();
  const file = join(bridge.home, "config.yaml");
  const lines = [
    "ownrs: []",
    "persona: { timezone: Mars }",
    "model: { concurrency: 0 }",
    "console: { listen: here }",
    "senses: { vision: { baseUrl: 'http://127.0.0.1:1' } }",
    "alerts: { webhook: { url: 'http://127.0.0.1:1', headers: { 'a b': c } } }",
  ];
  writeFileSync(file, lines.join("\n"));
  const { code, stderr } = await bridge.run("start");
  expect(code).toBe(1);
  expect(stderr.trimEnd().split("\n  ")).toEqual([
    `${file} 有 6 处问题：`,
    "第 1 行，ownrs：没有这个设置项，是不是想写 owners？",
    "第 2 行，persona.timezone：请填写时区名称，例如 Asia/Shanghai",
    "第 3 行，model.concurrency：请填写不小于 1 的数",
    expect.stringMatching(/^第 4 行，console.listen：请填写端口/),
    "第 5 行，senses.vision.name：还没有填，请照服务商的模型列表填写模型名称",
    "第 6 行，alerts.webhook.headers.…：record 中的键(key)无效",
  ]);
});

it("shows a bridge's status and errors in Chinese, with its log and JSON in English", async () => {
  const bridge = await prepareBridge();
  await bridge.start();
  await until(() => bridge.output.includes("在浏览器里打开控制台"));
  expect(await bridge.run("start")).toMatchObject({ code: 1, stderr: expect.stringContaining("已经有桥接程序在运行") });

  bridge.configure({ logLevel: "loud" });
  await until(async () => (await bridge.status()).alerts.length > 0);
  const { stdout } = await bridge.run("status");
  expect(stdout).toMatch(/^桥接程序 {2}运行中\n.*^qq {8}在线.*^角色 {6}醒着/ms);
  expect(stdout).toMatch(/^告警 {6}仍在使用旧的设置.*\n.*logLevel：请填写其中之一.*。请改正/m);
  expect(bridge.output).toContain("The old settings stay");
  expect(bridge.output).not.toContain("旧的设置");

  const json = (await bridge.run("status --json")).stdout;
  expect(JSON.parse(json).alerts[0].problem).toMatch(/^The old settings stay.*logLevel: write one of/s);
  vi.stubEnv("LC_ALL", "en_US.UTF-8");
  expect((await bridge.run("status --json")).stdout).toBe(json);
});
