import { describe, expect, it } from "vitest";
import { noteNames } from "../../../src/chat/names.js";
import { listen } from "../../simulators/model.js";
import { consoleOf, lacksChromium } from "../../support/console.js";
import { startWorld } from "../../support/world.js";

/** Names are noted as messages are indexed. */
const INDEXED_MS = 3000;

it("pages through everyone once, and finds a person by a former name, taking wildcards as text", async () => {
  const world = await startWorld();
  const { read, act } = await consoleOf(world);
  const heard = (user, name, at, conversation = "qq:group:500") => ({
    speaker: `qq:${user}`,
    name,
    at,
    conversation,
    own: 0,
  });
  // Many share a time, so that a page ends in the middle of a tie.
  const crowd = Array.from({ length: 45 }, (_, n) => heard(n, `路人${n}`, 10 + (n % 2)));
  await world.command((tx) =>
    noteNames(tx, [...crowd, heard(7, "100% Cat", 5), heard(8, "路人8", 10, "qq:group:501")]),
  );
  await act("people/link", { speaker: "1", other: "qq:2" });

  const first = await read("people/list");
  const second = await read("people/list", { cursor: first.next });
  const speakers = [...first.rows, ...second.rows].flatMap((person) => person.speakers);
  expect([first.rows.length, second.rows.length, second.next]).toEqual([30, 14, null]);
  expect(speakers.sort()).toEqual(crowd.map(({ speaker }) => speaker).sort());

  const found = async (q) => (await read("people/list", { q })).rows.map(({ names }) => names);
  expect([await found("% cAT"), await found("%"), await found("_")]).toEqual([
    [["路人7", "100% Cat"]],
    [["路人7", "100% Cat"]],
    [],
  ]);
  await expect(read("people/list", { cursor: "soon" })).rejects.toThrow(/^400/);
});

it("shows a person's names, chats, records and feelings, and forgets them", async () => {
  const world = await startWorld({ owners: [1] });
  const { read, act } = await consoleOf(world);
  world.model.next({ ...listen(), feelings: [{ target: "qq:1", value: 2, reason: "送了我种子" }] });
  await world.learn(world.private(1, "我养了一只橘猫", { name: "阿岚" }), "养了橘猫");
  await world.pass(1000);
  await world.learn(world.group(500, 1, "小满 我在学琴", { name: "岚岚" }), "在学琴");
  await world.learn(world.private(2, "我住在南京"), "住在南京");
  await world.pass(INDEXED_MS);

  const of = async (name, field) => (await read(name, { speaker: "qq:1" })).rows.map((row) => row[field]);
  expect((await read("people/show", { speaker: "qq:1" })).accounts).toEqual([
    { id: "qq:1", name: "岚岚", isOwner: true, block: null },
  ]);
  expect(await of("people/names", "name")).toEqual(["岚岚", "阿岚"]);
  expect(await of("people/chats", "conversation")).toEqual(["qq:group:500", "qq:private:1"]);
  expect(await of("memory/list", "text")).toEqual(["在学琴", "养了橘猫"]);
  expect(await of("people/feelings", "reason")).toEqual(["送了我种子"]);

  expect(await act("people/forget", { speaker: "qq:1" })).toMatchObject({ records: 2 });
  expect(await world.dump()).not.toMatch(/岚|橘猫|学琴|种子/);
  expect((await read("memory/list")).rows).toMatchObject([{ text: "住在南京" }]);
});

it("links only on the operator's word, and unlinks", async () => {
  const world = await startWorld();
  const { read, act } = await consoleOf(world);
  await world.learn(world.private(1, "我养了一只橘猫"), "养了橘猫");
  for (const user of [2, 3]) {
    world.model.next({ ...listen(), identityPlan: { sameAs: "qq:1" } });
    await world.private(user, "我是他的小号");
  }
  await world.pass(INDEXED_MS);
  const recalls = async () => (await world.search("qq:private:2", "橘猫")).includes("养了橘猫");
  expect([await read("people/waiting"), await recalls()]).toEqual([{ requests: 0, suggestions: 2 }, false]);

  await act("people/dismiss", { speaker: "qq:3" });
  expect((await read("people/suggestions")).rows).toMatchObject([
    { speaker: "qq:2", other: "qq:1", otherName: "用户1" },
  ]);
  await expect(act("people/link", { speaker: "qq:2", other: "qq:404" })).rejects.toThrow(/never heard from qq:404/);
  await expect(act("people/link", { speaker: "qq:2", other: "2" })).rejects.toThrow(/two different/);
  await act("people/link", { speaker: "qq:2", other: "qq:1" });
  expect([(await read("people/suggestions")).rows, await recalls()]).toEqual([[], true]);

  await act("people/unlink", { speaker: "qq:2" });
  expect(await recalls()).toBe(false);
  await expect(act("people/unlink", { speaker: "qq:2" })).rejects.toThrow(/not linked/);
});

async function asked(kind, peer, comment) {
  const answers = [];
  const world = await startWorld({}, ({ qq }) => {
    qq.account = {
      answer: async ({ peer }, approve, remark) =>
        answers.push({ peer, approve, remark }) && { kind: "sent", platformId: "" },
      contacts: async () => answers.filter(({ approve }) => approve).map(({ peer }) => ({ peer, name: "" })),
    };
  });
  await world.qq.events.request({ kind, peer, speaker: "qq:1", comment, key: "key", handle: "handle" });
  return { world, answers, ...(await consoleOf(world)) };
}

it("declines an invitation once, and shows what became of it", async () => {
  const { answers, read, act } = await asked("group", "500", "来玩");
  expect((await read("requests/list", { state: "waiting" })).rows).toMatchObject([
    { id: 1, kind: "group", comment: "来玩" },
  ]);
  await act("requests/answer", { id: 1, approve: false });
  await expect(act("requests/answer", { id: 1, approve: true })).rejects.toThrow(/409 .*not waiting/);
  expect(answers).toEqual([{ peer: "500", approve: false, remark: null }]);
  expect((await read("requests/list")).rows).toMatchObject([{ state: "declined" }]);
  expect((await read("requests/list", { state: "waiting" })).rows).toEqual([]);
});

describe.skipIf(lacksChromium)("in a browser", () => {
  it("takes a double click for one, though the next row has come under the pointer", async () => {
    const { world, answers, visit, act, read } = await asked("friend", "1", "");
    await world.qq.events.request({ kind: "friend", peer: "2", speaker: "qq:2", comment: "", key: "b", handle: "b" });
    for (const user of [3, 4, 5]) await world.private(user, "在吗");
    for (const other of ["qq:4", "qq:5"]) await act("people/link", { speaker: "qq:3", other });
    const tab = await visit("people?tab=requests", { viewport: { width: 360, height: 740 } });
    const posts = [];
    tab.on("request", (request) => request.method() === "POST" && posts.push(request.url()));
    async function doubleClick(name, left) {
      const buttons = tab.getByRole("button", { name, exact: true });
      await buttons.last().click();
      await expect.poll(() => buttons.count()).toBe(left);
      await buttons.last().hover();
      await tab.mouse.down({ clickCount: 2 });
      await tab.mouse.up({ clickCount: 2 });
    }
    await doubleClick("Approve", 1);
    await tab.evaluate('location.hash = "#/people?speaker=qq:5"');
    await doubleClick("Unlink", 2);
    expect((await tab.getByRole("link", { name: "Everyone" }).boundingBox()).height).toBeGreaterThanOrEqual(44);
    const { accounts } = await read("people/show", { speaker: "qq:5" });
    expect([posts.length, answers.length, accounts.length]).toEqual([2, 1, 2]);
  });

  it("approves a friend request", async () => {
    const { answers, visit } = await asked("friend", "1", "<b>我是花友</b>");
    const tab = await visit("people?tab=requests");
    await tab.getByText("<b>我是花友</b>").waitFor();
    await tab.getByLabel("Remark").fill("花友");
    await tab.getByRole("button", { name: "Approve" }).click();
    await tab.getByText("Now a friend").waitFor();
    expect(answers).toEqual([{ peer: "1", approve: true, remark: "花友" }]);
  });
});
