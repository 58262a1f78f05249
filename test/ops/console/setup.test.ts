import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { encode } from "uqr";
import { describe, expect, it, onTestFinished } from "vitest";
import { loadConfig } from "../../../config/load.js";
import { stampAt } from "../../../config/stamp.js";
import { pathOf } from "../../../ops/console/paths.js";
import { Bilibili } from "../../simulators/bilibili.js";
import { apiError, listen, ModelSimulator, refusing, say } from "../../simulators/model.js";
import { freePort, NapCat } from "../../simulators/napcat.js";
import { API_KEY, Bridge, prepareBridge, TOKEN, until } from "../../support/bridge.js";
import { CONSOLE_TOKEN, consoleOf, IN_CHINESE, lacksChromium, openTab } from "../../support/console.js";
import { startWorld } from "../../support/world.js";

const configText = (folder) => readFileSync(join(folder, "config.yaml"), "utf8");
const soon = (read) => expect.poll(read, { interval: 20, timeout: 20_000 });

/** The built program, and its API over a real socket. */
async function startBridge(more = (_: Bridge) => ({})) {
  const port = await freePort();
  const bridge = await prepareBridge({ console: { listen: port, token: CONSOLE_TOKEN } });
  bridge.configure(more(bridge));
  bridge.launch();
  await until(() => bridge.output.includes('"Started"'));
  const headers = { authorization: `Bearer ${CONSOLE_TOKEN}`, "content-type": "application/json" };
  const call = async (path, init = {}) => {
    const response = await fetch(`http://127.0.0.1:${port}${path.replace(/^[^?]+/, pathOf)}`, { headers, ...init });
    const body = Object(await response.json());
    if (!response.ok) throw new Error(body.error);
    return body;
  };
  const act = (name, body = {}) => call(`setup/${name}`, { method: "POST", body: JSON.stringify(body) });
  return { bridge, call, act, read: (name) => call(`setup/${name}`) };
}

/** The API in this process, on a config that no connector is ever started from. */
async function startEditing(text) {
  const world = await startWorld();
  let config: unknown;
  const reload = async () => {
    config = loadConfig(served.context.home.folder);
  };
  const served = await consoleOf(world, { reload, config: () => config });
  const { folder } = served.context.home;
  writeFileSync(join(folder, "config.yaml"), text);
  await reload();
  return { ...served, world, text: () => configText(folder), saved: () => loadConfig(folder) };
}

describe("settings", () => {
  it("start new groups on trial", async () => {
    const { read, act, text } = await startEditing("owners: [1]\n");
    await act("setup/save-trial", { trialNewGroups: true });
    expect([text(), (await read("setup/settings")).trialNewGroups]).toEqual([
      expect.stringMatching(/^trialNewGroups: true$/m),
      true,
    ]);
  });

  it("keep what was not changed, and switch between a retry and a fallback", async () => {
    const { read, act, text, saved } = await startEditing(
      "model: { provider: ollama, name: a }\nowners:\n  - 1 # gone\n  - 2 # me\n",
    );
    const { persona, budget } = await read("setup/settings");
    await expect(act("setup/save-budget", { ...budget, costPerDay: 5 })).rejects.toThrow(/409.*model.prices/s);
    await act("setup/save-budget", budget);
    await act("setup/save-persona", { ...persona, owners: ["2", "3", "qq:3"] });
    expect(text()).toBe('model: { provider: ollama, name: a }\nowners:\n  - 2 # me\n  - "qq:3"\n');

    await act("setup/save-recovery", { kind: "retry" });
    expect(saved().model).toMatchObject({ paidRetries: 1, fallbacks: [] });
    await act("setup/save-recovery", { kind: "fallback", endpoint: { name: "b" } });
    expect(saved().model).toMatchObject({ paidRetries: 0, fallbacks: [{ provider: "ollama", name: "b" }] });
    await act("setup/save-recovery", { kind: "none" });
    expect(saved().model).toMatchObject({ paidRetries: 0, fallbacks: [] });
  });

  it("take a cap in money together with every model's prices, unless a model has changed since", async () => {
    const { read, act, saved } = await startEditing(
      "model: { provider: ollama, name: a, fallbacks: [{ name: b }], routes: { day: { name: c } }, embeddings: { name: d } }",
    );
    const prices = { input: 2, cachedInput: 0.2, output: 8 };
    const models = (await read("setup/settings")).models.map((model) => ({ ...model, prices }));
    const caps = { tokensPerDay: null, costPerDay: 5 };
    await expect(act("setup/save-budget", { ...caps, models: [{ ...models[0], name: "z" }] })).rejects.toThrow(
      "Reload",
    );
    await act("setup/save-budget", { ...caps, models });
    expect(saved()).toMatchObject({
      budget: caps,
      model: { main: { prices }, fallbacks: [{ prices }], routes: { day: { prices } }, embeddings: { prices } },
    });
  });

  it.skipIf(lacksChromium)(
    "lead to a cap in money, which replaces the default cap in tokens in plain sight",
    async () => {
      const { visit, saved } = await startEditing("model: { provider: ollama, name: a }\n");
      const tab = await visit("setup");
      const [model, step] = ["Model", "Budget"].map((name) =>
        tab.locator("section", { has: tab.getByRole("heading", { name }) }),
      );
      const [cost, tokens] = [step.getByLabel("Cost a day"), step.getByLabel("Tokens a day")];
      await cost.fill("1");
      await cost.fill("");
      await soon(() => tokens.inputValue()).toBe("5000000");
      await cost.pressSequentially("2.05");
      await step.getByText("replaces the default cap in tokens").waitFor();
      for (const [label, price] of Object.entries({ Input: "2", "Cached input": "0.2", Output: "8" }))
        await step.getByLabel(label, { exact: true }).fill(price);
      await step.getByRole("button", { name: "Save budget" }).click();
      await soon(saved).toMatchObject({
        budget: { tokensPerDay: null, costPerDay: 2.05 },
        model: { main: { prices: { input: 2, cachedInput: 0.2, output: 8 } } },
      });

      await soon(() => model.getByLabel("Output").inputValue()).toBe("8");
      await model.getByLabel("Output").fill("9");
      await model.getByRole("button", { name: "Save", exact: true }).click();
      await soon(() => step.getByLabel("Output").inputValue()).toBe("9");
      await tokens.fill("900000");
      await step.getByText("Both caps hold").waitFor();
    },
    60_000,
  );

  it("that are wrong are refused in Chinese for the Chinese page", async () => {
    const { read, act } = await startEditing("model: { provider: ollama, name: a }\n");
    const { persona, budget } = await read("setup/settings");
    const model = { baseUrl: "http://127.0.0.1:9/v1", name: "a" };
    for (const [form, values] of [
      ["budget", { ...budget, costPerDay: 5 }],
      ["budget", { ...budget, tokensPerDay: 0 }],
      ["persona", { ...persona, name: " ", timezone: "北京", owners: ["小明"] }],
      ["model", { ...model, apiKey: "密钥" }],
      ["model", { ...model, baseUrl: "127.0.0.1" }],
    ]) {
      const refusal = await act(`setup/save-${form}`, values, IN_CHINESE).then(
        expect.unreachable,
        ({ message }) => message,
      );
      expect(refusal.slice("409 ".length)).toMatch(/^没有保存。(\n[\w.[\]]+：\p{Script=Han}.*)+$/u);
    }
  });

  it("add and remove connectors, take no other key, and read out no secret", async () => {
    const { read, act, saved } = await startEditing(
      "model: { baseUrl: 'http://127.0.0.1:1/v1?key=SECRET', apiKey: SECRET, name: a }",
    );
    await expect(act("setup/add-bilibili")).rejects.toThrow(/400.*ban the account/s);
    await expect(act("setup/add-bilibili", { acceptRisk: true, origin: "http://127.0.0.1:1" })).rejects.toThrow("400");
    await expect(act("setup/save-qq-official", { appId: "1" })).rejects.toThrow(/secret: is missing/);
    await act("setup/add-bilibili", { acceptRisk: true });
    await act("setup/save-qq-official", { appId: "1", secret: "SECRET" });
    await act("setup/save-qq-official", { appId: "2" });
    const { token } = await act("setup/new-onebot-token");
    await act("setup/remove-connector", { id: "bilibili" });
    expect(saved().connectors).toMatchObject([
      { type: "qq-official", appId: "2", secret: "SECRET" },
      { type: "onebot", token },
    ]);
    const shown = [await read("setup/settings"), await read("setup/connectors")];
    expect(shown).toMatchObject([{ main: { hasKey: true } }, { restartFor: expect.arrayContaining(["connectors"]) }]);
    expect(JSON.stringify(shown)).not.toMatch(new RegExp(`SECRET|${token}`));
  });
});

describe("a running bridge", () => {
  it("warns at once of a persona that its model has no room for, and of an address where nothing listens", async () => {
    const { call } = await startBridge();
    async function save(...changes) {
      const { values } = await call("settings/form");
      const stamped = changes.map(([path, value]) => ({ path, value, was: stampAt(values, path) }));
      return call("settings/save", { method: "POST", body: JSON.stringify({ changes: stamped }) });
    }
    expect((await save([["persona", "instructions"], "好".repeat(16_500)])).warning).toMatch("persona is too long");
    await save([["filter", "words"], ["加微信"]]);
    expect(await call("settings/try-filter?text=请加 微信")).toEqual({ caught: "加微信" });
    expect(await save([["model", "maxInputTokens"], 64_000])).toEqual({ outcome: "Saved, and in effect." });
    const host = `127.0.0.1:${await freePort()}`;
    const moved = await save([["model", "baseUrl"], `http://${host}/v1`], [["model", "apiKey"], "new"]);
    expect(moved.warning).toMatch(`Nothing answers at ${host}`);
  });

  it("tests a key once, and shows a chat's silence, failure and sleep", async () => {
    const { bridge, call, act, read } = await startBridge();
    const { model } = bridge;
    model.next(apiError(401));
    await act("save-model", { baseUrl: model.baseUrl, name: "newer" });
    expect(await act("test-model")).toMatchObject({
      name: "newer",
      failure: { fix: expect.stringContaining("apiKey") },
    });
    expect(model.calls).toMatchObject([{ headers: { authorization: `Bearer ${API_KEY}` } }]);
    expect(await act("test-model")).toEqual({ name: "newer", failure: null });
    model.next("不是 JSON");
    await expect(call("settings/test-model", { method: "POST", body: "{}" })).rejects.toThrow("format");
    expect((await call("actions")).rows[0]).toMatchObject({ name: "settings/test-model", state: "refused" });

    const answers = async (answer, standing) => {
      model.next(answer);
      await act("say", { text: "在吗" });
      await soon(() => read("chat")).toMatchObject({ standing });
    };
    await answers({ replyPlan: { ...listen().replyPlan, reason: "没话说" } }, { kind: "silent", reason: "没话说" });
    await answers("不是 JSON", { kind: "failed", problem: expect.stringContaining("format") });
    const sleepPlan = { action: "sleep", wakeCondition: "explicit_wake" };
    model.script = ({ turn }) => (turn === "self" ? { sleepPlan } : undefined);
    await answers({ ...say("晚安"), sleepPlan }, { kind: "idle" });
    await soon(() => read("chat")).toMatchObject({ isAsleep: true });
    await answers(undefined, { kind: "waiting", obstacle: "sleep" });
  });

  it("names the cause in the chat when nothing listens at the model's address", async () => {
    const { act, read } = await startBridge();
    const host = `127.0.0.1:${await freePort()}`;
    await act("save-model", { baseUrl: `http://${host}/v1`, name: "gone", apiKey: "new" });
    await act("say", { text: "在吗" });
    const standing = { kind: "waiting", obstacle: "retry", problem: expect.stringContaining("ECONNREFUSED") };
    await soon(() => read("chat")).toMatchObject({ standing });
  });

  it("outlives a restart that fails, and logs in to Bilibili by a scan", async () => {
    const site = new Bilibili({ now: Date.now });
    await site.listen();
    onTestFinished(() => site.close());
    const bilibili = { type: "bilibili", id: "bilibili", origin: site.origin, pollSeconds: 0.05 };
    const { bridge, call, act, read } = await startBridge(({ config }) => ({
      connectors: [config.connectors[0], bilibili],
    }));
    const linkOf = async (index) => (await read("connectors")).connectors[index];
    const connectors = Object(bridge.config.connectors);
    const restart = async () => {
      const from = bridge.output.length;
      await act("restart");
      await until(() => bridge.output.includes('"Started"', from));
    };

    await act("begin-scan", { id: "bilibili" });
    expect(await read("scan?id=bilibili")).toMatchObject({ kind: "failed", why: expect.stringContaining("banned") });
    expect(site.requests).toEqual([]);

    const blocked = { type: "onebot", id: "second", url: `${site.origin.replace("http", "ws")}/api`, token: TOKEN };
    bridge.configure({ persona: { name: "阿梨" }, connectors: [blocked, ...connectors] });
    await restart();
    expect(await read("connectors")).toMatchObject({
      restartFor: ["connectors"],
      alerts: [{ problem: expect.stringMatching(/restart failed.*half of the traffic/) }],
    });
    expect((await call("frame")).name).toBe("阿梨");
    expect((await call("actions")).rows).toContainEqual(
      expect.objectContaining({ name: "setup/restart", state: "done" }),
    );

    await act("remove-connector", { id: "second" });
    await act("add-bilibili", { acceptRisk: true });
    await restart();
    expect(await read("connectors")).toMatchObject({ restartFor: [], alerts: [] });

    site.accounts.code = "waiting";
    await act("begin-scan", { id: "bilibili" });
    const { size } = encode(`https://scan.invalid/?qrcode_key=${"a".repeat(32)}`, { border: 4 });
    expect((await read("scan?id=bilibili")).rows).toEqual(Array(size).fill(expect.stringMatching(`^[01]{${size}}$`)));
    site.accounts.code = "scanned";
    await soon(() => read("scan?id=bilibili")).toEqual({ kind: "scanned" });
    site.accounts.code = "confirmed";
    await soon(() => read("scan?id=bilibili")).toEqual({ kind: "done", name: "小满" });
    await soon(() => linkOf(1)).toMatchObject({ state: "online" });

    site.faultNextSend({ code: -102 });
    site.messages.write({ uid: "30012", name: "阿梨" }, "在吗");
    await soon(async () => JSON.stringify(await linkOf(1))).toContain("resume bilibili");
    await act("resume-bilibili", { id: "bilibili" });
    await soon(() => linkOf(1)).toMatchObject({ state: "online", fault: null, alerts: [] });
  });
});

describe.skipIf(lacksChromium)("in a browser", () => {
  it("two tabs keep each other's changes or show a conflict, and an edit after saving is not lost", async () => {
    const { visit, saved } = await startEditing("model: { provider: ollama, name: a }\n");
    const first = await visit("setup");
    const second = await first.context().newPage();
    await second.goto(first.url());
    async function save(tab, label, text) {
      const form = tab.locator("form", { has: tab.getByLabel(label) });
      if (text) await tab.getByLabel(label).fill(text);
      await form.getByRole("button", { name: /^Save/ }).click();
      return form.getByText(/^Saved|^Nothing was saved/).innerText();
    }
    await second.getByLabel("Tokens a day").fill("7000");
    await second.getByLabel("Model name").fill("c");
    await save(first, "Who it is", "爱吃梨。");
    await save(first, "Tokens a day", "9000");
    await save(first, "Model name", "b");
    expect(await save(second, "Owners", "30001")).toMatch(/^Saved/);
    expect(await save(second, "Model name", "")).toMatch('"Model" was changed elsewhere');
    expect(await save(second, "Tokens a day", "")).toMatch('"Budget › Tokens a day" was changed elsewhere');
    expect(saved()).toMatchObject({
      persona: { instructions: "爱吃梨。" },
      owners: ["qq:30001"],
      budget: { tokensPerDay: 9000 },
      model: { main: { name: "b" } },
    });
    await soon(async () => {
      await second.getByRole("button", { name: "Save budget" }).dispatchEvent("click");
      return saved().budget.tokensPerDay;
    }).toBe(7000);

    for (const label of ["Who it is", "Model name"]) {
      await first.getByLabel(label).fill("又改了");
      await soon(() => first.locator("form", { has: first.getByLabel(label) }).innerText()).not.toMatch("Saved");
    }
    const asked = first.waitForEvent("dialog").then((dialog) => dialog.dismiss());
    await first.getByRole("link", { name: "Outbox" }).click();
    await asked;
    await soon(() => first.url()).toMatch(/setup$/);
    expect(await first.getByLabel("Who it is").inputValue()).toBe("又改了");
  }, 60_000);

  it("a bad address is explained in the page's language, and the call for prices ends once they are set", async () => {
    const { visit, world } = await startEditing("model: { baseUrl: 'http://127.0.0.1:1/v1', name: a }\n");
    await world.private(1, "没有价格");
    const tab = await visit("memory?record=abc", { locale: "zh-CN" });
    await tab.getByText("这个页面的地址不完整或有误").waitFor();
    const open = (name) => tab.getByRole("navigation").getByRole("link", { name, exact: true }).click();
    await open("总览");
    await tab.getByText("模型没有价格").waitFor();

    await open("设置");
    const form = tab.locator("form", { has: tab.getByLabel("接口地址") });
    await form.getByLabel("接口地址").fill("127.0.0.1");
    await form.getByRole("button", { name: "保存" }).click();
    expect(await form.getByLabel("接口地址").evaluate((it) => Object(it).validationMessage)).toMatch("完整的地址");
    await form.getByLabel("接口地址").fill("http://127.0.0.1:1/v1");
    await form.getByText("价格（可选").click();
    for (const label of ["输入", "输出"]) await form.getByLabel(label, { exact: true }).fill("2");
    await form.getByRole("button", { name: "保存" }).click();
    await form.getByText("已保存").waitFor();
    await open("总览");
    await tab.getByText("今天的用量").waitFor();
    await tab.waitForResponse(/overview\/now/);
    expect(await tab.getByText("模型没有价格").count()).toBe(0);
  }, 60_000);

  it("a link leads to its field, a fault names its label, and a pending restart shows on other pages", async () => {
    const { visit, saved } = await startEditing("owners: [1]\n");
    const tab = await visit("settings?key=life.bedtime", { locale: "zh-CN", viewport: { width: 360, height: 740 } });
    const press = (name) => tab.getByRole("button", { name, exact: true }).click();
    await tab.locator("[data-key='life.bedtime'] input:focus").fill("半夜");
    await press("保存");
    await tab.getByText("作息 › 就寝时间：请照").waitFor();
    await tab.getByLabel("就寝时间").fill("２３：００");

    await tab.getByText("让它开口说话").click();
    await press("启用");
    await tab.getByText("把文字变成声音").click();
    await tab.getByLabel("新一项的名字").fill("云");
    await press("添加一项");
    await tab.getByLabel("类型").selectOption("openai");
    await tab.getByLabel("接口地址").fill("http://127.0.0.1:1/v1");
    await tab.getByLabel("模型名称").fill("tts");
    await press("保存");
    await tab.getByText("已保存，重启后生效。").waitFor();
    expect(saved()).toMatchObject({ life: { bedtime: "23:00" }, speech: { engines: { 云: { model: "tts" } } } });
    expect(await tab.evaluate("document.documentElement.scrollWidth")).toBe(360);
    await tab.getByRole("link", { name: "发件箱" }).click();
    await tab.getByRole("heading", { name: "发件箱" }).waitFor();
    await tab.getByText(/语音”的改动要重启才生效/).waitFor();
  }, 60_000);

  it("a model that refuses the preset's request is tried in other forms, and one click saves the one it takes", async () => {
    const { bridge, act } = await startBridge(({ config }) => ({
      model: { ...Object(config.model), provider: "glm" },
    }));
    bridge.model.script = refusing("thinking", "response_format");
    await expect(act("save-form", { form: { extraBody: { model: "other" } } })).rejects.toThrow();
    const tab = await openTab({ locale: "zh-CN" });
    await tab.goto(/http:\S+login#\S+/.exec((await bridge.run("console")).stdout)[0]);
    await tab.getByRole("link", { name: "设置", exact: true }).click();
    await tab.getByRole("button", { name: "测试" }).click();
    await tab.getByRole("dialog").getByRole("button", { name: "测试" }).click();
    await tab.getByText("把思考强度设为最低、不用 JSON 模式之后，它回答正常。").waitFor();
    expect(configText(bridge.home)).not.toContain("extraBody");
    await tab.getByRole("button", { name: "保存这项改动" }).click();
    await tab.getByText("已保存，立即生效。").waitFor();
    bridge.qq.private(20001, "在吗");
    await bridge.qq.sees("private:20001", "嗯");
    expect(bridge.model.calls.at(-1).body.reasoning_effort).toBe("low");
  });

  // The only test that may use the default ports.
  it("an empty home is set up from the printed link, and answers on QQ and in the page", async () => {
    const bridge = new Bridge();
    bridge.launch();
    const [model, tab] = await Promise.all([ModelSimulator.start(), openTab()]);
    onTestFinished(() => model.close());
    await until(() => bridge.output.includes("choose a model"));
    const first = configText(bridge.home);
    for (const [token] of first.matchAll(/\b[\da-f]{32}\b/g)) expect(bridge.output).not.toContain(token);
    expect(bridge.output).toMatch(/No model is set.*127.0.0.1:6180\/#\/setup/);
    await tab.goto(/http:\S+login#\S+/.exec(bridge.output)[0]);

    const step = (name) => tab.locator("section", { has: tab.getByRole("heading", { name }) });
    const press = (within, name) => within.getByRole("button", { name, exact: true }).click();
    const save = async (within, name = "Save") => {
      await press(within, name);
      await within.getByText("Saved, and in effect.").waitFor();
    };
    await step("Model").getByLabel("Provider").selectOption("custom");
    await step("Model").getByLabel("Model name").fill("simulated");
    await step("Model").getByLabel("Address", { exact: true }).fill(model.baseUrl);
    await step("Model").getByLabel("API key").fill(API_KEY);
    await save(step("Model"));
    await press(step("Model"), "Test");
    await press(tab.getByRole("dialog"), "Test");
    await tab.getByText("simulated gave a valid answer.").waitFor();
    expect(model.calls).toHaveLength(1);
    expect(await step("Model").getByLabel("API key").inputValue()).toBe("");

    await tab.getByLabel("Tokens a day").fill("900000");
    await save(step("Budget"), "Save budget");
    expect(await tab.getByLabel("Pay for one retry").isChecked()).toBe(true);
    await tab.getByLabel("Call no more").check();
    await save(step("Budget").locator("form").last());
    await step("Persona").getByLabel("Name").fill("阿梨");
    await tab.getByLabel("Who it is").fill("爱吃梨。\n不爱早起。");
    await tab.getByLabel("Owners").fill("30001，30002");
    await save(step("Persona"));

    await press(tab, "Make a new token");
    const qq = new NapCat({ token: await tab.getByLabel("Token", { exact: true }).inputValue() });
    onTestFinished(() => qq.close());
    qq.dial(await tab.getByLabel("URL", { exact: true }).inputValue());
    await until(() => qq.wire.refusals.length > 0);
    await tab.getByText("NapCat's token is not this connector's.").waitFor();
    await press(tab, "Restart now");
    await until(() => /"connector":"qq".*"Online"/.test(bridge.output));

    model.script = ({ prompt }) => say(prompt.includes("页面") ? "<b>在页面</b>" : "在QQ");
    qq.private(20001, "在吗");
    await tab.getByRole("textbox", { name: "Message" }).fill("我在页面里");
    await press(tab, "Send");
    await tab.getByText("Connected", { exact: true }).waitFor();
    await tab.getByRole("log").getByText("<b>在页面</b>").waitFor();
    await qq.sees("private:20001", "在QQ");

    expect(model.calls.at(-1).prompt).toContain("不爱早起");
    expect(loadConfig(bridge.home)).toMatchObject({
      persona: { name: "阿梨", language: "zh" },
      owners: ["qq:30001", "qq:30002"],
      budget: { tokensPerDay: 900_000 },
      model: { paidRetries: 0 },
    });
    expect(configText(bridge.home).match(/#.*/g)).toEqual(first.match(/#.*/g));
  });
});
