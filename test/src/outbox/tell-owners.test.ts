import { expect, it } from "vitest";
import { DAY, HOUR, MINUTE } from "../../../src/base/clock.js";
import { verbatim } from "../../../src/base/text.js";
import { failing } from "../../support/stand-ins.js";
import { startWorld } from "../../support/world.js";

async function watched(settings = {}, failures = 0) {
  const posts = [];
  const world = await startWorld({ owners: [9], persona: { language: "en" }, ...settings }, (it) => {
    it.webhook = { post: async ({ text }) => (posts.push(text) > failures ? null : verbatim("It is down.")) };
  });
  const toOwner = () => world.qq.attempts.filter(({ chat }) => chat.peer === "9").map(({ text }) => text);
  return { world, posts, toOwner };
}

it.each([
  ["a paused model", {}, failing("locked_out"), /paused.*Mend it/],
  ["a cap", { budget: { tokensPerDay: 10 } }, undefined, /used up.*Raise budget.tokensPerDay/],
])(
  "%s reaches the log, the owner and the webhook once, with its fix, even across a restart",
  async (_, settings, answer, words) => {
    const { world, posts, toOwner } = await watched(settings);
    world.model.script = () => answer;
    for (const user of [1, 2]) await world.private(user, "在吗");
    await world.restart();
    await world.live(HOUR);
    const logged = world.logs.filter(({ level }) => level === "warn").map(({ message }) => message);
    for (const told of [logged, toOwner(), posts]) expect(told).toEqual([expect.stringMatching(words)]);
  },
);

it.each([
  ["zh", /今天的预算.*budget.tokensPerDay/],
  ["en", /budget is used up.*budget.tokensPerDay/],
])("an alert is told in the persona's language, %s, and logged in English", async (language, words) => {
  const { world, posts, toOwner } = await watched({ persona: { language }, budget: { tokensPerDay: 10 } });
  await world.private(1, "在吗");
  await world.private(9, "/status");
  expect([...posts, ...toOwner()]).toEqual(Array(3).fill(expect.stringMatching(words)));
  expect(world.logs).toContainEqual(expect.objectContaining({ message: expect.stringMatching(/used up/) }));
});

it("a logged-out account reaches the webhook, and is not told to the owner once it is over", async () => {
  const { world, posts, toOwner } = await watched();
  await world.qq.offline();
  await world.qq.offline();
  await world.pass(5 * MINUTE);
  await world.qq.online();
  await world.pass(MINUTE);
  expect([posts, toOwner()]).toEqual([["qq: Logged out. Log in."], []]);
});

it("a standing alert that is raised with new words shows them, and is not told again", async () => {
  const { world, posts, toOwner } = await watched();
  for (const words of ["Old.", "New."]) {
    await world.qq.events.raise({ cause: "room", problem: verbatim(words), fix: verbatim(`Mend: ${words}`) });
    await world.pass(MINUTE);
  }
  expect((await world.status()).alerts).toEqual([{ cause: "connector:qq:room", problem: "New.", fix: "Mend: New." }]);
  expect([posts, toOwner()]).toEqual([["Old. Mend: Old."], ["⚠ Old. Mend: Old."]]);
});

it("an account that stays logged out keeps the words of its report", async () => {
  const { world } = await watched();
  await world.qq.offline();
  await world.pass(5 * MINUTE);
  expect((await world.status()).alerts).toMatchObject([{ problem: "qq: Logged out." }]);
});

it("a post's title begins with the problem, as a phone may show nothing else", async () => {
  const titles = [];
  const world = await startWorld({ persona: { name: "小满", language: "en" } }, (it) => {
    it.webhook = {
      post: async ({ title }) => {
        titles.push(title);
        return null;
      },
    };
  });
  await world.qq.offline();
  await world.pass(MINUTE);
  expect(titles).toEqual(["qq: Logged out. (小满)"]);
});

it("a lost connection is told only if it lasts", async () => {
  const { world, posts } = await watched();
  const drop = () =>
    world.qq.events.report({ state: "connecting", problem: verbatim("NapCat is gone."), fix: verbatim("Start it.") });
  await drop();
  await world.pass(MINUTE);
  await world.qq.online();
  await drop();
  await world.pass(1.5 * MINUTE);
  expect(posts).toEqual([]);
  await world.pass(MINUTE);
  expect(posts).toEqual(["qq is offline. NapCat is gone. Start it."]);
});

it("unknown sends are told once they pile up", async () => {
  const { world, posts } = await watched();
  world.qq.fate = () => ({ kind: "unknown", reason: verbatim("timeout") });
  for (const user of [1, 2, 3, 4]) {
    await world.private(user, "在吗");
    await world.pass(MINUTE);
    expect(posts).toHaveLength(user < 3 ? 0 : 1);
  }
});

it.each([
  [2, 3],
  [99, 6],
])("a webhook that fails %i times is tried %i times", async (failures, tries) => {
  const { world, posts } = await watched({}, failures);
  await world.qq.offline();
  await world.live(DAY);
  expect(posts).toHaveLength(tries);
});

it("a flapping account is told of only so often", async () => {
  const { world, posts } = await watched();
  for (let n = 0; n < 30; n++) {
    await world.qq.offline();
    await world.pass(2000);
    await world.qq.online();
  }
  expect(posts).toHaveLength(12);
});

it("an alert waits for an owner who can only be answered, and ends with the connector that raised it", async () => {
  const { world, toOwner } = await watched();
  const write = () =>
    world.private(9, "/status", {
      limits: { needsWindow: true },
      window: { handle: "h", closesAt: world.clock.now() + MINUTE, maxBubbles: 4 },
    });
  await write();
  await world.live(HOUR);
  await world.qq.events.raise({ cause: "room", problem: verbatim("No such room."), fix: verbatim("Mend it.") });
  await world.live(HOUR);
  expect(toOwner()).toHaveLength(1);
  await write();
  expect(toOwner().at(-1)).toContain("No such room.");
  world.settings = { ...world.settings, chatRules: {} };
  await world.restart();
  expect(await world.alerts()).toEqual([]);
});
