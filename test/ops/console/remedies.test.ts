import { describe, expect, it } from "vitest";
import { HOUR, MINUTE } from "../../../src/base/clock.js";
import { verbatim } from "../../../src/base/text.js";
import { QUEUE_DOWN, raiseAlert } from "../../../src/store/alerts.js";
import { listen, say } from "../../simulators/model.js";
import { CONSOLE_TOKEN, consoleOf, IN_CHINESE, lacksChromium } from "../../support/console.js";
import { failing, later } from "../../support/stand-ins.js";
import { startWorld } from "../../support/world.js";

async function open(settings = {}) {
  const world = await startWorld({ qq: { chattiness: 0 }, ...settings });
  const api = await consoleOf(world);
  const transcript = (id, more = {}) => api.read("conversations/transcript", { id, ...more });
  const holdIn = async (id) => (await transcript(id)).rows.find((row) => row.message).message.hold;
  return { ...api, world, transcript, holdIn };
}

describe("a pending message", () => {
  it("tells the hourly cap from the day's budget", async () => {
    const hourly = await open({ budget: { turnsPerPersonPerHour: 1 } });
    hourly.world.model.next(listen());
    for (const words of ["一", "二"]) await hourly.world.private(1, words);
    const daily = await open({ budget: { tokensPerDay: 5 } });
    await daily.world.private(1, "一");
    expect([await hourly.holdIn("qq:private:1"), await daily.holdIn("qq:private:1")]).toEqual([
      "hourly_cap",
      "day_cap",
    ]);
    expect((await hourly.read("overview/pending")).rows).toMatchObject([{ hold: "hourly_cap" }]);
  });

  it("says that it is in a backlog, or that Redis is down", async () => {
    const { world, holdIn, read } = await open();
    world.model.next(later(), later(), later(), later());
    for (const user of [1, 2, 3, 4, 5]) await world.private(user, "在吗");
    await world.pass(3000);
    expect([await holdIn("qq:private:1"), await holdIn("qq:private:5")]).toEqual([null, "backlog"]);
    await world.engine.run((tx) => raiseAlert(tx, { cause: QUEUE_DOWN, problem: verbatim("-"), fix: verbatim("-") }));
    expect([await holdIn("qq:private:5"), (await read("queues/depths")).isRedisDown]).toEqual(["redis", true]);
  });

  it("goes on at once after a top-up, and no failed turn is paid for again", async () => {
    const { world, act } = await open();
    world.model.next(failing("broken"), failing("locked_out"), say("来了"));
    for (const user of [1, 2]) await world.private(user, "在吗");
    await act("overview/resume-model");
    expect([world.qq.texts, await world.alerts(), (await world.status()).turns]).toEqual([["来了"], [], { failed: 1 }]);
  });
});

describe("consolidating", () => {
  const left = async (world) => (await world.rows("runs")).length;

  it("is refused while the model is paused, and goes on however long that lasts", async () => {
    const { world, act, read } = await open({ memory: { callsPerSegment: 1, dailyAt: null } });
    await world.private(1, "我爱爬山");
    world.model.remember = () => failing("locked_out");
    await act("overview/consolidate");
    await expect(act("overview/consolidate", {}, IN_CHINESE)).rejects.toThrow("409 模型已暂停");
    expect((await read("actions")).rows.map(({ state }) => state)).toContain("refused");
    await world.live(2 * HOUR);
    expect(await left(world)).toBe(1);
    world.model.remember = () => undefined;
    await act("overview/resume-model");
    expect(await left(world)).toBe(0);
  });

  it("is refused at a cap, and goes on once that is raised", async () => {
    const { world, act } = await open({ budget: { tokensPerDay: 5 } });
    await world.private(1, "我爱爬山");
    await expect(act("overview/consolidate")).rejects.toThrow("409 Today's budget");
    expect([await left(world), world.model.calls]).toEqual([1, []]);
    await world.restart({ budget: { tokensPerDay: 1e6 } });
    expect(await left(world)).toBe(0);
  });
});

describe("a transcript", () => {
  const id = "qq:group:500";
  async function long() {
    const opened = await open();
    opened.world.model.next(say("早"));
    await opened.world.group(500, 1, '小满 说"早"', { name: "阿禾" });
    await opened.world.pass(HOUR);
    for (let n = 0; n < 70; n++) await opened.world.group(500, 2, `第 ${n} 句`);
    return opened;
  }

  it("opens at a message, a bubble or a turn, and pages on from there without a gap", async () => {
    const { transcript } = await long();
    const focused = async (landmark) => {
      const { rows, focus } = await transcript(id, landmark);
      return rows.find(({ position }) => position.join(".") === focus);
    };
    expect([await focused({ message: 40 }), await focused({ bubble: 1 }), await focused({ turn: 1 })]).toMatchObject([
      { message: { id: 40 } },
      { message: { id: 2, isOwn: true } },
      { turn: { id: 1 } },
    ]);
    expect(await transcript(id, { message: 999 })).toMatchObject({ focus: null, isLatest: true });

    const seen = new Set();
    for (let page = await transcript(id, { message: 1 }); ; ) {
      for (const { position } of page.rows) seen.add(position.join());
      if (page.isLatest) break;
      page = await transcript(id, page.later ? { cursor: page.later } : {});
    }
    expect(seen.size).toBe(73);
  });

  it("is searched by words and speakers, and not by how they are stored", async () => {
    const { read, act } = await long();
    const search = (q, more = {}) => read("conversations/search", { id, q, ...more });
    const ids = async (q) => (await search(q)).rows.map((row) => row.id);
    expect([await ids('"早"'), await ids("阿禾"), await ids("kind"), await ids("%")]).toEqual([[1], [1], [], []]);
    const { rows, next } = await search("句");
    expect((await search("句", { cursor: next })).rows[0].id).toBe(rows.at(-1).id - 1);
    await act("conversations/forget", { message: 1 });
    expect(await ids("阿禾")).toEqual([]);
  });
});

it("a turn counts each earlier message once, and has no fix once it is retried", async () => {
  const { world, read, act } = await open();
  for (const words of ["周末去爬山吧", "爬山要带水"]) await world.group(500, 1, words);
  world.model.next("不是 JSON", { tools: [{ name: "memory.search", arguments: { query: "爬山" } }] });
  await world.group(500, 1, "小满");
  await act("conversations/retry", { turn: 1 });
  expect(await read("conversations/turn", { id: 1 })).toMatchObject({ state: "decided", earlier: 2, fix: null });
});

describe.skipIf(lacksChromium)("on a phone, in Chinese", () => {
  const PHONE = { locale: "zh-CN", viewport: { width: 360, height: 740 }, hasTouch: true };

  it("each cause has its remedy beside it, and no config key or command", async () => {
    const { world, visit } = await open({ budget: { turnsPerPersonPerHour: 1 } });
    world.model.next(listen(), "不是 JSON", "不是 JSON", failing("locked_out"), say("来了"));
    for (const user of [1, 1, 2, 3, 4]) await world.private(user, "在吗");
    const tab = await visit("overview", PHONE);
    const raise = tab.getByRole("status").getByRole("link", { name: "调高每人每小时的上限" });
    expect(await raise.getAttribute("href")).toBe("#/settings?key=budget.turnsPerPersonPerHour");
    expect((await raise.boundingBox()).height).toBeGreaterThanOrEqual(44);
    await tab.getByRole("button", { name: "重试" }).nth(1).waitFor();
    expect(await tab.locator("main").innerText()).not.toMatch(/(budget|model)\.\w|control block/);

    await tab.getByRole("link", { name: "失败的回合 2" }).tap();
    await tab.getByRole("link", { name: "出错 2" }).waitFor();
    await expect.poll(() => tab.getByRole("button", { name: "重试" }).count()).toBe(2);

    await tab.evaluate('location.hash = "#/conversations?id=qq:private:1"');
    await tab.getByText("一小时内找它的次数到了上限").waitFor();
    await tab.getByRole("link", { name: "没说话" }).tap();
    await tab.getByRole("button", { name: "让它现在看一眼" }).waitFor();

    await tab.evaluate('location.hash = "#/conversations?id=qq:private:4"');
    await tab.getByRole("link", { name: "在等模型" }).waitFor();
    await tab.getByRole("button", { name: "现在继续" }).tap();
    await tab.locator(".talk-transcript").getByText("来了").waitFor();
  });

  it("advice that was worded for a log links to each setting and page that it names", async () => {
    const { world, visit } = await open();
    const fixes = {
      "speech:a": "请调高引擎的 timeoutSeconds。",
      "web:search": "请检查 web.search.apiKey，见 docs/deploy.md。",
      "connector:b": '请调高 `pollSeconds:`，再运行 "login bilibili"。',
      "connector:c": "请检查 `url:`。",
      [QUEUE_DOWN]: "请改正 redisUrl。",
    };
    for (const [cause, fix] of Object.entries(fixes))
      await world.engine.run((tx) => raiseAlert(tx, { cause, problem: verbatim("-"), fix: verbatim(fix) }));
    const tab = await visit("overview", PHONE);
    for (const key of ["speech.engines.timeoutSeconds", "web.search.apiKey", "connectors.pollSeconds"])
      await tab.locator(`a[href="#/settings?key=${key}"]`).waitFor();
    for (const key of ["改正 redisUrl", "检查 url"]) await tab.getByText(`${key}（在 config.yaml 里）`).waitFor();
    const text = await tab.locator("main").innerText();
    expect(text).toContain("见 docs/deploy.md。");
    expect(text).not.toMatch(/Seconds|apiKey|login/);
  });

  it("the outbox and a search lead to the message, and Back keeps the search", async () => {
    const { world, visit } = await open();
    world.model.next(say("早呀"));
    await world.group(500, 1, "小满");
    await world.pass(3 * MINUTE);
    for (let n = 0; n < 40; n++) await world.group(500, 2, `第 ${n} 句`);
    await world.skip(116 * MINUTE);
    const tab = await visit("outbox", PHONE);
    const focus = tab.locator(".talk-focus");
    const isInView = () =>
      focus.evaluate((line) => {
        const [{ top, bottom }, pane] = [line, line.closest(".talk-body")].map((it) => it.getBoundingClientRect());
        return bottom > top && top >= pane.top && bottom <= pane.bottom;
      });
    await tab.getByRole("link", { name: "为什么" }).tap();
    await tab.getByRole("link", { name: "关闭" }).tap();
    await focus.getByText("早呀").waitFor();
    await expect.poll(isInView).toBe(true);

    await tab.getByRole("link", { name: "搜索" }).tap();
    await tab.getByRole("searchbox").fill("第 7 句");
    await tab.getByRole("link", { name: "第 7 句" }).tap();
    await focus.getByText("第 7 句").waitFor();
    await expect.poll(isInView).toBe(true);
    await tab.goBack();
    await tab.getByRole("link", { name: "第 7 句" }).waitFor();
    expect(await tab.getByRole("searchbox").inputValue()).toBe("第 7 句");
    await tab.getByRole("link", { name: "对话", exact: true }).tap();
    await tab.getByText("116分钟前").waitFor();
  });

  it("a double tap is one action, a refusal outlives its row, and a network that is down is an error", async () => {
    const { world, visit, act, read } = await open();
    world.qq.fate = () => ({ kind: "unknown", reason: verbatim("timed out") });
    await world.private(1, "在吗");
    const tab = await visit("overview", PHONE);
    await tab.getByRole("button", { name: "静音" }).waitFor();
    // As on a phone that does not count taps. The times are given, so a slow machine cannot part the two.
    const tap = (name, at) =>
      tab.getByRole("button", { name, exact: true }).evaluate((button, value) => {
        const { PointerEvent } = button.ownerDocument.defaultView;
        for (const type of ["pointerup", "click"]) {
          const event = new PointerEvent(type, { bubbles: true, cancelable: true, pointerType: "touch", detail: 1 });
          button.dispatchEvent(Object.defineProperty(event, "timeStamp", { value }));
        }
      }, at);
    await tap("静音", 0);
    await tap("取消静音", 300);

    await tab.evaluate('location.hash = "#/outbox?state=unknown"');
    await tab.getByRole("button", { name: "重新发送" }).click();
    await tab.route("**/outbox/resolve", async (route) => {
      await act("outbox/resolve", { id: 1, verdict: "drop" });
      await route.continue();
    });
    await tab.getByRole("dialog").getByRole("button", { name: "重新发送" }).click();
    await tab.getByText("没有存疑的发送").waitFor();
    await tab.getByRole("alert").getByRole("button", { name: "知道了" }).waitFor();
    expect((await read("overview/now")).muted).toBe(true);

    await tab.context().setOffline(true);
    await tab.getByRole("button", { name: "退出" }).click();
    await tab.getByText("你仍在登录状态").waitFor();
    await tab.context().setOffline(false);
    await tab.getByRole("button", { name: "退出" }).click();
    await tab.getByLabel("console.token").fill(CONSOLE_TOKEN);
    await tab.context().setOffline(true);
    await tab.getByRole("button", { name: "登录" }).click();
    await tab.getByRole("alert").getByText("连不上").waitFor();
  });
});
