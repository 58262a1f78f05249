import { describe, expect, it } from "vitest";
import { DAY, MINUTE } from "../../../../src/base/clock.js";
import { verbatim } from "../../../../src/base/text.js";
import { decideRequest } from "../../../../src/features/requests/requests.js";
import { later } from "../../../support/stand-ins.js";
import { startWorld } from "../../../support/world.js";

async function asked(settings = {}) {
  const account = { answers: [], friends: [], looks: 0, outcome: (): unknown => ({ kind: "sent", platformId: "" }) };
  const world = await startWorld(settings, ({ qq }) => {
    qq.account = {
      answer: async ({ handle }, approve, remark) =>
        account.answers.push([handle, approve, remark]) && (account.outcome() as never),
      contacts: async () => ++account.looks && account.friends.map((peer) => ({ peer, name: "" })),
    };
  });
  const ask = async (user, more = {}) => {
    await world.qq.events.request({
      kind: "friend",
      peer: String(user),
      speaker: `qq:${user}`,
      comment: "我是花友",
      key: `k${user}`,
      handle: `h${user}`,
      ...more,
    });
    await world.settle();
  };
  const states = async () => (await world.rows("requests")).map(({ state }) => state);
  return { world, account, ask, states };
}

const answer = (approve) => ({
  tools: [{ name: "account.answer_friend_request", arguments: { approve, remark: "花友" } }],
});

it("by default waits for the operator, once, and is confirmed only by the list", async () => {
  const { world, account, ask, states } = await asked({ owners: [9] });
  await ask(1);
  await ask(1);
  await world.private(2, "/approve 1");
  await world.private(9, "/requests");
  expect([await states(), world.qq.texts.at(-1)]).toEqual([["waiting"], expect.stringMatching(/^#1 qq:1 "我是花友"/)]);
  await world.private(9, "/approve 1 花友");
  await world.qq.events.contactAdded("1");
  await world.pass(1000);
  expect([account.answers, await states(), await world.alerts()]).toEqual([[["h1", true, "花友"]], ["submitted"], []]);
  account.friends.push("1");
  await world.qq.events.contactAdded("1");
  await world.settle();
  expect(await states()).toEqual(["confirmed"]);
});

describe("the persona", () => {
  it.each([
    [true, ["你好呀"]],
    [false, []],
  ])("that answers %s has its words sent only once the friendship is confirmed", async (approve, sent) => {
    const { world, account, ask } = await asked({ qq: { friendRequests: "persona" } });
    world.model.next({ ...answer(approve), say: ["你好呀"] }, {});
    await ask(1);
    expect(world.model.calls[0]).toMatchObject({ turn: "visitor", prompt: expect.stringContaining('附言 "我是花友"') });
    expect([world.qq.texts, (await world.status()).messages.accepted]).toEqual([[], 0]);
    account.friends.push("1");
    await world.pass(MINUTE);
    expect(world.qq.texts).toEqual(sent);
  });

  it("is asked about only so many in an hour", async () => {
    const { world, ask, states } = await asked({ qq: { friendRequests: "persona" } });
    world.model.script = () => ({});
    for (let user = 1; user <= 25; user++) await ask(user);
    expect([world.model.calls.length, (await states()).length, await world.alerts()]).toEqual([10, 25, ["requests"]]);
  });
});

describe("an answer is never repeated", () => {
  it.each([
    ["that is ambiguous", () => ({ kind: "unknown", reason: verbatim("timeout") })],
    ["that a crash cut off", later],
    ["that the list never bears out", () => ({ kind: "sent", platformId: "" })],
  ])("%s, and the list is read a bounded number of times, and again on connecting", async (_, outcome) => {
    const { world, account, ask, states } = await asked({ qq: { friendRequests: "accept" } });
    account.outcome = outcome;
    await ask(1);
    await world.restart();
    await world.live(3 * DAY);
    expect([account.answers.length, account.looks < 9, await states()]).toEqual([1, true, ["unknown"]]);
    account.friends.push("1");
    await world.restart();
    expect([account.answers.length, await states()]).toEqual([1, ["confirmed"]]);
  });

  it("nor given where two requests share a handle", async () => {
    const { world, account, ask, states } = await asked();
    for (const user of [1, 2]) await ask(user, { handle: "same" });
    for (const id of [1, 2]) await world.command((tx) => decideRequest(tx, id, id === 1, null));
    expect([account.answers, await states()]).toEqual([[], ["failed", "failed"]]);
  });
});

it("an invitation goes the same way, but never by itself into a group that is denied", async () => {
  const { account, ask, states } = await asked({ qq: { friendRequests: "accept", groups: { deny: [501] } } });
  account.friends.push("500");
  for (const peer of ["500", "501"]) await ask(1, { kind: "group", peer, key: peer, handle: peer });
  expect(await states()).toEqual(["confirmed", "waiting"]);
});

it("an owner's turn reads the contacts, and is told that no request can be sent", async () => {
  const { world, account } = await asked({ owners: [9] });
  account.friends.push("20077");
  world.model.next({
    tools: [{ name: "account.contacts" }, { name: "account.send_friend_request", arguments: { peer: "5" } }],
  });
  await world.private(9, "你有哪些好友");
  expect(world.model.last.prompt).toMatch(/20077.*\n.*"unsupported"/);
});

it.each([
  ["gives no answer", { say: ["你好"], nextCheckAt: "+1h" }],
  ["fails", "坏的"],
])("a request is the operator's if the persona's turn %s", async (_, given) => {
  const { world, ask } = await asked({ qq: { friendRequests: "persona" } });
  world.model.next(given);
  await ask(1);
  await world.live(DAY);
  expect([await world.alerts(), world.model.calls.length, world.qq.texts]).toEqual([["requests"], 1, []]);
});

it("a blocked person cannot be approved through a handle that they share", async () => {
  const { world, account, ask } = await asked({ blocked: [6], qq: { friendRequests: "accept" } });
  for (const user of [6, 5]) await ask(user, { handle: "same" });
  expect([account.answers, await world.alerts()]).toEqual([[], ["requests:unsettled"]]);
});
