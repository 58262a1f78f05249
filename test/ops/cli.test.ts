import { writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { describe, expect, it, onTestFinished } from "vitest";
import { SCENES } from "../../ops/eval/scenes.js";
import { apiError, completionBody, listen, raw, say, USAGE } from "../simulators/model.js";
import { API_KEY, prepareBridge, TOKEN, until } from "../support/bridge.js";

describe("start", () => {
  it("stores messages before a model is set, and answers them after", async () => {
    const bridge = await prepareBridge();
    const { model } = bridge.config;
    bridge.configure({ model: undefined });
    await bridge.start();
    bridge.qq.private(20001, "在吗");
    await until(async () => (await bridge.status()).waiting.model === 1);
    expect((await bridge.run("status")).stdout).toMatch(/1 accepted, 1 pending.*No model is set/s);
    await bridge.stop();
    bridge.configure({ model });
    await bridge.start();
    await bridge.qq.sees("private:20001", "嗯");
  });

  it("serves /healthz, refuses a second start, and logs no secret and no words", async () => {
    const bridge = await prepareBridge({ logLevel: "trace" });
    bridge.model.next(apiError(401), say("回的悄悄话"));
    await bridge.start();
    expect((await fetch(`http://127.0.0.1:${Object(bridge.config.console).listen}/healthz`)).status).toBe(200);
    expect(bridge.output.match(/"Online"/g)).toHaveLength(1);
    expect(await bridge.run("start")).toMatchObject({
      code: 1,
      stderr: expect.stringMatching(/^A bridge is already running/),
    });
    bridge.qq.private(20001, "问的悄悄话");
    await until(() => bridge.output.includes("is paused"));
    await bridge.run("turns retry");
    await bridge.qq.sees("private:20001", "回的悄悄话");
    expect(bridge.output).not.toMatch(new RegExp(`悄悄话|PRIVATE|${TOKEN}|${API_KEY}`));
  });

  it("names the fix, without a stack, when the console's port is taken", async () => {
    const bridge = await prepareBridge();
    const taken = createServer().listen(Object(bridge.config.console).listen, "127.0.0.1");
    onTestFinished(() => void taken.close());
    const { code, stderr } = await bridge.run("start");
    expect([code, stderr.trim().split("\n").length]).toEqual([1, 1]);
    expect(stderr).toContain("listen");
  });

  it("runs while a connector's port is taken, says so, and answers once it is free", async () => {
    const bridge = await prepareBridge();
    const port = bridge.config.connectors[0].listen;
    const taken = createServer((socket) => socket.destroy()).listen(port, "127.0.0.1");
    onTestFinished(() => void taken.close());
    const online = bridge.start();
    await until(() => bridge.output.includes('"Started"'));
    expect((await bridge.run("status")).stdout).toMatch(
      new RegExp(`running.*:${port} is already in use.*listen:`, "s"),
    );
    taken.close();
    await online;
    bridge.qq.private(20001, "在吗");
    await bridge.qq.sees("private:20001", "嗯");
    expect((await bridge.status()).alerts).toEqual([]);
  });

  it("names a typo in the config, and a store that is not one", async () => {
    const bridge = await prepareBridge();
    writeFileSync(join(bridge.home, "persona.db"), "not a database, ".repeat(20));
    expect(await bridge.run("start")).toMatchObject({
      code: 1,
      stderr: expect.stringMatching(/^.*persona\.db is damaged.*\n$/),
    });
    bridge.configure({ pacng: true });
    expect(await bridge.run("start")).toMatchObject({
      code: 1,
      stderr: expect.stringMatching(/config\.yaml.*pacng.*pacing/s),
    });
  });
});

it("doctor passes a working bridge, and names the fix for each fault", async () => {
  const bridge = await prepareBridge();
  bridge.model.next(apiError(402));
  const broken = await bridge.run("doctor");
  expect(broken.code).toBe(1);
  expect(broken.stdout).toMatch(/FAIL +model .*\/v1\/chat\/completions.*Top up.*\nFAIL +qq .*npm start/);
  await bridge.start();
  const working = await bridge.run("doctor");
  expect([working.code, working.stdout.match(/^ok/gm).length]).toEqual([0, 5]);
  expect(working.stdout).toMatch(new RegExp(`/onebot/v11/ws\n +Token +${TOKEN}`));
  expect((await bridge.status()).usage.calls).toBe(2);
});

it("doctor tries each distinct endpoint once, after saying what that costs", async () => {
  const bridge = await prepareBridge();
  const main = Object(bridge.config.model);
  const spare = { name: "spare", prices: { input: 100, output: 100 } };
  bridge.configure({
    model: {
      ...main,
      fallbacks: [spare],
      routes: { reply: spare, consolidation: { name: "big" } },
      embeddings: { name: "vectors" },
    },
    senses: { vision: { baseUrl: main.baseUrl, name: "eyes" } },
  });
  bridge.model.next(say("嗯"), apiError(401));
  bridge.model.embeddings = () => raw(200, { data: [{ index: 0, embedding: [1, 0] }] });
  const { stdout } = await bridge.run("doctor");
  expect(stdout.split("\n").filter((line) => /^\w+ +(model|media) /.test(line))).toEqual(
    [
      /^note .*: 4, for up to about \d{4,5} tokens \(0\.\d{4} /,
      /^ok .*completions: gave/,
      /^ok .*vectors at .*\/v1\/embeddings \(model\.embeddings\)/,
      /^FAIL .*spare .*\(model\.fallbacks\[0\]\): The provider refused the key/,
      /^ok .*big .*\(model\.routes\.consolidation\)/,
      /^note .*Not tried: senses\.vision\.$/,
    ].map((line) => expect.stringMatching(line)),
  );
  expect([bridge.model.calls.length, (await bridge.status()).usage.calls]).toEqual([3, 4]);
});

it("doctor says why embeddings are off", async () => {
  const bridge = await prepareBridge();
  const main = Object(bridge.config.model);
  // The proxy keeps a call on this machine, should one be made after all.
  const embeddings = { provider: "deepseek", name: "e", apiKey: "k", proxy: new URL(main.baseUrl).origin };
  bridge.configure({ model: { ...main, embeddings } });
  bridge.model.next(say("嗯"));
  expect((await bridge.run("doctor")).stdout).toMatch(/^note +model +Embeddings are off, as deepseek offers none/m);
});

it("outbox and turns show what went wrong, and put it right beside the running bridge", async () => {
  const bridge = await prepareBridge();
  const { qq, model } = bridge;
  model.next("不是 JSON", say("也许到了\u001b[2J"));
  qq.fate = () => (qq.sends.length === 0 ? "timeout-lost" : "ok");
  await bridge.start();
  qq.private(20001, "在吗");
  await until(() => bridge.output.includes("A turn failed"));
  expect((await bridge.run("turns list")).stdout).toMatch(/^1 .*qq:private:20001\n.*not in the format/);
  await bridge.run("turns retry 1");
  await until(() => bridge.output.includes("A bubble is unknown"));

  const { stdout } = await bridge.run("outbox list");
  expect(stdout).toMatch(/^1 +unknown +qq:private:20001 +"也许到了/);
  expect(stdout).not.toContain("\u001b");
  expect(await bridge.run("outbox resolve 7 drop")).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("no bubble 7"),
  });
  await bridge.run("outbox resolve 1 resend");
  await qq.sees("private:20001", "也许到了[2J");
});

it("chat talks through the same pipeline, beside the running bridge", async () => {
  const bridge = await prepareBridge();
  bridge.model.next(say("在的", "怎么啦"));
  await bridge.start();
  expect(await bridge.run("chat", "在吗\r\n")).toMatchObject({ code: 0, stdout: "小满: 在的\n小满: 怎么啦\n" });
  await bridge.run("chat", "刚才说到哪\n");
  expect(bridge.model.calls[1].prompt).toContain("怎么啦");
  expect(bridge.qq.sends).toEqual([]);
  expect(await bridge.status()).toMatchObject({
    running: true,
    usage: { calls: 2 },
    connectors: [{ id: "qq", state: "online" }],
  });
});

it("eval shows the cost and calls nothing until told to, then scores every scene and evening", async () => {
  const bridge = await prepareBridge();
  expect((await bridge.run("eval")).stdout).toMatch(
    /^30 scenes and 2 group evenings with simulated: an estimated \d+ calls .* at most 114 calls.*\nNothing was called/,
  );
  expect(bridge.model.calls).toEqual([]);
  bridge.model.next("坏的");
  bridge.model.script = listen;
  const { stdout } = await bridge.run("eval --yes");
  expect(stdout).toContain("29/30  valid answers; missed: banter/greeting");
  expect(stdout).toContain("29 clean, 0 repaired, 1 unusable");
  expect(stdout).toContain(`${SCENES.filter(({ should }) => should === "listen").length}/`);
  expect(stdout).toMatch(
    /evening\/busy.*a newcomer +「戊: \[joined]」 → \(silent\).*evening\/quiet.*calls per 100 lines/s,
  );
  expect(bridge.model.calls.length).toBeGreaterThan(30);
  expect(await bridge.status()).toMatchObject({
    usage: { calls: bridge.model.calls.length },
    messages: { accepted: 0 },
  });
});

it("eval stops in an evening at the home's cap", async () => {
  const bridge = await prepareBridge({ budget: { tokensPerDay: 100_000 } });
  const dear = () =>
    raw(200, completionBody(JSON.stringify(listen()), { usage: { ...USAGE, prompt_tokens: 100_000 } }));
  bridge.model.script = () => (bridge.model.calls.length > 31 ? dear() : listen());
  const { stdout } = await bridge.run("eval --yes");
  expect(stdout).toMatch(/Stopped early. Today's budget is used up.*evening\/busy \(cut short\)/s);
  expect([bridge.model.calls.length, stdout.includes("evening/quiet")]).toEqual([32, false]);
});
