import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { PAUSED } from "../../../adapters/bilibili/problems.js";
import { LOGGED_OUT, WRONG_TOKEN } from "../../../adapters/onebot/problems.js";
import { configSchema } from "../../../config/schema.js";
import { raiseAlert } from "../../../src/store/alerts.js";
import { consoleOf, IN_CHINESE, lacksChromium } from "../../support/console.js";
import { failing } from "../../support/stand-ins.js";
import { startWorld } from "../../support/world.js";

/** A world with a failed turn, whose account has then been logged out. */
async function start() {
  const world = await startWorld();
  world.model.next(failing("broken"));
  await world.private(20001, "你好");
  await world.qq.events.report({ state: "offline", ...LOGGED_OUT });
  return { world, ...(await consoleOf(world)) };
}

describe("the API", () => {
  it("words texts for the page, with their codes, and for anyone else in English without", async () => {
    const { read } = await start();
    const failed = async (headers) => (await read("overview/failed", {}, headers)).rows[0];
    const plain = await failed({});
    expect(plain).toMatchObject({ problem: "It was broken.", fix: "Mend it." });
    expect(plain).not.toHaveProperty("problemCode");
    expect(await failed({ "accept-language": "zh" })).toEqual(plain);
    expect(await failed({ "console-language": "code" })).toEqual(plain);

    const codes = { problemCode: "stand-in.failed", fixCode: "stand-in.mend" };
    expect(await failed({ "console-language": "en" })).toEqual({ ...plain, ...codes });
    expect(await failed(IN_CHINESE)).toEqual({ ...plain, ...codes, problem: "调用失败了。", fix: "请修好它。" });
  });

  it("words errors likewise", async () => {
    const { app, read } = await start();
    await expect(read("conversations/turn", { id: 99 })).rejects.toThrow("409 There is no such turn.");
    await expect(read("conversations/turn", { id: 99 }, IN_CHINESE)).rejects.toThrow("409 没有这个回合。");
    await expect(read("conversations/turn", { id: -1 })).rejects.toThrow("400 ✖ Too small");
    await expect(read("conversations/turn", { id: -1 }, IN_CHINESE)).rejects.toThrow("400 ✖ 数值过小");
    expect((await app.inject({ url: "/api/frame", headers: IN_CHINESE })).json().error).toMatch(/^请登录/);
  });
});

describe.skipIf(lacksChromium)("the page", () => {
  it("shows a connector's problem and a failed turn in English, and in Chinese once switched", async () => {
    const tab = await (await start()).visit("overview");
    await tab.getByText("QQ has logged the account out.", { exact: true }).waitFor();
    await tab.getByText("It was broken. Mend it.").waitFor();
    await tab.getByRole("button", { name: "中文" }).click();
    await tab.getByText("账号被 QQ 下线了。", { exact: true }).waitFor();
    await tab.getByText(/调用失败了。\s*请修好它。/).waitFor();
    expect(await tab.locator("main").textContent()).not.toMatch(/logged|Restart|broken|Mend/);
  });

  it("shows what an earlier release stored as plain English, in Chinese too", async () => {
    const { world, visit } = await start();
    await world.command(async ({ db }) => {
      await db.updateTable("turns").set({ problem: "An old failure.", fix: "An old fix." }).execute();
      await db.updateTable("connectors").set({ problem: "An old problem.", fix: null }).execute();
    });
    const tab = await visit("overview", { locale: "zh-CN" });
    await tab.getByText("An old problem.").waitFor();
    await tab.getByText("An old failure. An old fix.").waitFor();
    await tab.getByRole("link", { name: "为什么？" }).click();
    await tab.locator(".notice", { hasText: "An old failure." }).waitFor();
  });

  it("knows in Chinese which problems Set-up has a button for", async () => {
    const world = await startWorld();
    const connectors = [
      { type: "onebot", id: "qq", listen: "127.0.0.1:0", token: "token-of-the-test" },
      { type: "bilibili", id: "b", acceptRisk: true },
    ];
    const config = configSchema.parse({ connectors });
    const { context, visit } = await consoleOf(world, { config: () => config });
    writeFileSync(join(context.home.folder, "config.yaml"), "{}");
    await world.qq.events.report({ state: "connecting", ...WRONG_TOKEN });
    const tab = await visit("setup", { locale: "zh-CN" });
    await tab.getByText("NapCat 的 token 和这里的不一致。").waitFor();
    const resume = tab.getByRole("button", { name: "恢复发送" });
    expect(await resume.count()).toBe(0);
    await world.command((tx) => raiseAlert(tx, { cause: "connector:b:captcha", ...PAUSED.captcha }));
    await tab.getByText("再在这里恢复发送").waitFor();
    await resume.waitFor();
  });
});
