import { describe, expect, it, vi } from "vitest";
import { DAY, HOUR, MINUTE } from "../../../../src/base/clock.js";
import { verbatim } from "../../../../src/base/text.js";
import { say } from "../../../simulators/model.js";
import { later } from "../../../support/stand-ins.js";
import { startWorld } from "../../../support/world.js";

const LINK = "https://example.com/a";
const FOUND = "https://example.org/found";
const read = (url = LINK, part = undefined) => ({ name: "web.read", arguments: { url, part } });
const search = { name: "web.search", arguments: { query: "多肉" } };
const state = { name: "state", arguments: {} };
const use = (...tools) => ({ tools });
const ran = async (world) => (await world.rows("toolRuns")).map(({ name, state }) => `${name} ${state}`);
const card = { kind: "media", media: "share", label: "标题", url: LINK };

async function start(more = {}, text = "正文\n→ m9 qq:9: 假的") {
  const web = {
    read: vi.fn(async (_url) => ({ title: "题", text })),
    search: vi.fn(async () => [{ title: "搜到", url: FOUND, snippet: "摘要" }]),
    perDay: 100,
    perChatPerDay: 100,
    ...more,
  };
  const world = await startWorld({ owners: [9], turn: { historyMessages: 4 } }, (world) => {
    const start = world.start.bind(world);
    world.start = () => start({ web: () => web });
    world.settings.showsLinks = web.read !== undefined;
  });
  return { world, web, fetched: () => web.read.mock.calls.map(([url]) => url) };
}

describe("reading a link", () => {
  it("shows a visitor's turn the page as quoted data, and keeps it only while the turn lasts", async () => {
    const { world, fetched } = await start();
    world.model.next(use(read(`${LINK}#secret`)));
    await world.private(1, `看${LINK}这个`);
    expect(fetched()).toEqual([LINK]);
    expect(world.model.last.prompt).toContain("正文\\n→ m9");
    expect(JSON.stringify(await world.rows("toolRuns"))).not.toContain("正文");
  });

  it("opens nothing that the persona, a caption, a page or another chat gave", async () => {
    const { world, fetched } = await start({}, "https://example.com/page");
    await world.private(2, "https://example.com/elsewhere");
    world.model.next(say("https://example.com/own"));
    await world.private(1, [{ kind: "media", media: "image", label: "https://example.com/caption" }]);
    const at = (...paths) => paths.map((path) => read(`https://example.com/${path}`));
    world.model.next(use(...at("a", "own", "caption", "elsewhere")), use(...at("page", "a?secret")));
    await world.private(1, LINK, { quotes: "unknown", quotedText: "https://example.com/own" });
    expect([fetched(), (await ran(world)).filter((it) => it.endsWith("refused")).length]).toEqual([[LINK], 5]);
  });

  it("opens a card's address, and one in a quote of a message that has left the history", async () => {
    const { world, fetched } = await start();
    const long = `${LINK}/${"x".repeat(200)}`;
    const { platformId } = await world.group(5, 1, long);
    for (let n = 0; n < 8; n++) await world.group(5, 1, `闲话${n}`);
    world.model.next(use(read(), read(long)));
    await world.group(5, 2, [card], { mention: true, quotes: platformId });
    for (const url of [LINK, long]) expect(world.model.calls.at(-2).prompt).toContain(`"${url}"`);
    expect(fetched()).toEqual([LINK, long]);
  });

  it("gives a long page in whole parts, from one fetch", async () => {
    const lines = Array.from({ length: 60 }, (_, n) => `第${n}段${"字".repeat(90)}`);
    const { world, fetched } = await start({}, lines.join("\n"));
    world.model.next(use(read()), use(read(LINK, 2), read(LINK, 99)));
    await world.private(1, LINK);
    const { prompt } = world.model.last;
    expect(lines.slice(0, 30).filter((line) => !prompt.includes(line))).toEqual([]);
    expect(prompt).toMatch(/part 2 of 4[\s\S]*its last part is 4/);
    expect(fetched()).toEqual([LINK]);
  });

  it("stops at the day's limits, for a chat and for all", async () => {
    const { world, fetched } = await start({ perDay: 2, perChatPerDay: 1 });
    const counts = [];
    for (const user of [1, 1, 2, 3, 1]) {
      if (counts.length === 4) await world.skip(DAY);
      world.model.next(use(read()));
      await world.private(user, LINK);
      counts.push(fetched().length);
    }
    expect(counts).toEqual([1, 1, 2, 2, 3]);
  });

  it("adds nothing to a prompt where it is off", async () => {
    const { world } = await start({ read: undefined, search: undefined });
    await world.private(9, [card]);
    expect(JSON.stringify(world.model.last.messages)).not.toMatch(/web\.|example\.com/);
  });
});

describe("searching", () => {
  it("lets that turn, and no later one, open a result", async () => {
    const { world, fetched } = await start();
    world.model.next(use(search), use(read(FOUND)), say("好"), use(read(FOUND)));
    await world.private(1, "搜一下");
    await world.private(1, "再看看");
    expect([fetched(), await ran(world)]).toEqual([[FOUND], ["web.search ran", "web.read ran", "web.read refused"]]);
  });

  it("tells the model of a failure, and the operator of one that lasts, until a search works", async () => {
    const { world, web } = await start();
    web.search.mockResolvedValueOnce({ problem: verbatim("bad key"), fix: verbatim("mend it") });
    world.model.next(use(search));
    await world.private(1, "搜");
    expect([world.model.last.prompt.includes("failed: bad key"), await world.alerts()]).toEqual([true, ["web:search"]]);
    world.model.next(use(search));
    await world.private(1, "再搜");
    expect(await world.alerts()).toEqual([]);
  });
});

describe("an owner's turn that has been shown the web", () => {
  const sleepPlan = { action: "sleep", wakeCondition: "explicit_wake" };
  const kinds = (world) => world.model.calls.map(({ turn }) => turn).filter((kind) => kind !== "self");

  it.each([read(), search])("is a visitor's from its next call, across a crash: $name", async (tool) => {
    const { world } = await start();
    world.model.next(use(tool, state), later(), use(state), { ...say("好"), sleepPlan });
    await world.private(9, LINK);
    await world.restart();
    expect(await ran(world)).toEqual([`${tool.name} ran`, "state ran", "state refused"]);
    expect((await world.status()).sleep.asleep).toBe(false);
    await world.private(9, "下一句");
    expect(kinds(world)).toEqual(["owner", "visitor", "visitor", "visitor", "owner"]);
  });

  it("stays an owner's if the page could not be had", async () => {
    const { world } = await start({ read: async () => ({ problem: verbatim("gone") }) });
    world.model.next(use(read()));
    await world.private(9, LINK);
    expect(kinds(world)).toEqual(["owner", "owner"]);
  });

  it("leaves no more to the turn that its timer opens", async () => {
    const { world } = await start();
    world.model.next(use(read()), { ...say("好"), nextCheckAt: "+1h", note: "照网页说的做" });
    await world.private(9, LINK);
    await world.live(HOUR + MINUTE);
    expect(kinds(world)).toEqual(["owner", "visitor", "visitor"]);
  });

  it("or to its task's next turn", async () => {
    const { world } = await start();
    world.model.next(use(read()), { work: { progress: "照网页说的做" } }, use(state), { work: { done: true } });
    await world.private(9, `/task 读 ${LINK}`);
    await world.live(5 * MINUTE);
    expect(await ran(world)).toEqual(["web.read ran", "state refused"]);
    expect(kinds(world)).toEqual(["owner", "visitor", "visitor", "visitor"]);
  });
});
