import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { describe, expect, it, onTestFinished } from "vitest";
import { createWebhook } from "../../adapters/webhook/webhook.js";
import { alertsSchema } from "../../config/alerts.js";
import { storeText } from "../../src/base/text.js";
import { hang, say } from "../simulators/model.js";
import { prepareBridge, until } from "../support/bridge.js";

async function listenForPosts(answer: object = { code: 0 }, status = 200) {
  const requests = [];
  const server = createServer(async (request, response) => {
    requests.push({ method: request.method, url: request.url, body: await text(request) });
    response.writeHead(status).end(JSON.stringify(answer));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close().closeAllConnections());
  return { requests, url: `http://127.0.0.1:${Object(server.address()).port}` };
}

describe("a webhook", () => {
  const notice = { title: "标题 {{text}}", text: '一"&b=\n$&' };
  const post = (webhook) => createWebhook(alertsSchema.parse({ webhook }).webhook).post(notice);

  it.each([
    [{ preset: "serverchan", key: "SCT1ab" }, "https://sctapi.ftqq.com/SCT1ab.send"],
    [{ preset: "serverchan", key: "sctp77tab" }, "https://77.push.ft07.com/send/sctp77tab.send"],
    [{ preset: "bark", key: "k" }, "https://api.day.app/push"],
  ])("preset %j has its service's address", (webhook, url) =>
    expect(alertsSchema.parse({ webhook }).webhook.url).toBe(url),
  );

  it("cuts a title to the one line of 32 characters that ServerChan takes", async () => {
    const { url, requests } = await listenForPosts();
    const { webhook } = alertsSchema.parse({ webhook: { preset: "serverchan", key: "k", url } });
    await createWebhook(webhook).post({ title: `掉线\n了${"🌱".repeat(40)}`, text: "全文" });
    expect(JSON.parse(requests[0].body)).toEqual({ title: `掉线 了${"🌱".repeat(14)}`, desp: "全文" });
  });

  it("keeps text as text, in a body and in a URL", async () => {
    const { url, requests } = await listenForPosts({ code: 200 });
    expect(await post({ preset: "bark", key: "k", url })).toBeNull();
    await post({ url, body: { text: { content: "{{title}}: {{text}}" } } });
    await post({ url: `${url}/push?m={{text}}` });
    expect(JSON.parse(requests[0].body)).toEqual({ device_key: "k", title: notice.title, body: notice.text });
    expect(JSON.parse(requests[1].body).text.content).toBe(`${notice.title}: ${notice.text}`);
    expect([requests[2].method, [...new URL(requests[2].url, url).searchParams]]).toEqual([
      "GET",
      [["m", notice.text]],
    ]);
  });

  it.each([
    [200, /code 40001/],
    [500, /HTTP 500/],
  ])("that refuses under HTTP %i has failed, and its key is not shown", async (status, why) => {
    const { url } = await listenForPosts({ code: 40001, message: "bad key SECRET" }, status);
    const failure = await post({ preset: "serverchan", key: "SECRET", url });
    expect(failure.en).toMatch(why);
    expect(storeText(failure)).not.toContain("SECRET");
  });
});

it("alerts test reaches the webhook and the owner, and a kick reaches the webhook", async () => {
  const { url, requests } = await listenForPosts();
  const bridge = await prepareBridge({
    owners: [30001],
    alerts: { webhook: { preset: "serverchan", key: "SCT1", url } },
  });
  await bridge.start();
  expect(await bridge.run("alerts test")).toMatchObject({
    code: 0,
    stdout: "Webhook: sent.\nOwners: 1 in the outbox.\n",
  });
  await until(() => bridge.qq.seen("private:30001").length === 1);
  bridge.qq.setOnline(false);
  await until(() => requests.length === 2);
  expect(requests[1]).toMatchObject({ url: "/SCT1.send", body: expect.stringContaining("qq：账号被 QQ 下线了") });
});

it("a saved config takes effect at once, and a broken one keeps the old and says why", async () => {
  const bridge = await prepareBridge();
  const { qq, model, config } = bridge;
  bridge.configure({ model: undefined });
  await bridge.start();
  qq.private(20001, "在吗");
  const connectors = [{ ...Object(config.connectors)[0], groups: { deny: [500] } }];
  bridge.configure({ model: config.model, persona: { instructions: "新的人设" }, connectors, logLevel: "debug" });
  expect((await model.call(1)).prompt).toContain("新的人设");
  await until(() => bridge.output.includes("only at a restart: logLevel"));

  for (const [broken, why] of [
    ["persona: { instrucions: x }", "instrucions"],
    ["", "is empty"],
  ]) {
    writeFileSync(join(bridge.home, "config.yaml"), broken);
    await until(() => bridge.output.includes(why));
  }
  bridge.configure({ budget: { tokensPerDay: "lots" } });
  expect(await bridge.run("mute")).toMatchObject({ code: 0, stderr: expect.stringContaining("old settings") });
  qq.group(500, 20002, "不该听到", { mention: true });
  qq.private(20003, "还在吗");
  expect((await model.call(2)).prompt).toMatch(/新的人设.*还在吗/s);
  bridge.configure({ budget: undefined });
  await until(async () => (await bridge.status()).alerts.length === 0);
});

it("mute aborts a proactive call in the running bridge, and wake ends its sleep", async () => {
  const bridge = await prepareBridge({ owners: [30001] });
  const { qq, model } = bridge;
  model.next(hang(), { ...say("晚安"), sleepPlan: { action: "sleep", wakeCondition: "explicit_wake" } }, {});
  await bridge.start();
  qq.notice("notify", { sub_type: "poke", user_id: 20002, sender_id: 70001, target_id: 20002 });
  qq.notice("notify", { sub_type: "poke", user_id: 20002, target_id: 20003, group_id: 500 });
  qq.notice("notify", { sub_type: "poke", user_id: 20001, sender_id: 20001, target_id: 70001 });
  const poked = await model.call(1);
  expect(poked.prompt).toMatch(/qq:20001\S* 戳了戳你/);
  await bridge.run("mute");
  await poked.closed;

  qq.private(30001, "睡吧");
  await qq.sees("private:30001", "晚安");
  qq.private(20001, "睡了吗");
  expect((await bridge.run("status")).stdout).toContain("asleep until explicit_wake, muted");
  expect((await bridge.run("wake")).stdout).toBe("Woken.\n");
  await qq.sees("private:20001", "嗯");
});
