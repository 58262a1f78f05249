import { expect, it } from "vitest";
import { FOREVER } from "../../../src/base/clock.js";
import { inLanguage } from "../../../src/base/text.js";
import { latestRequests } from "../../../src/features/requests/requests.js";
import { trailOf } from "../../../src/outbox/bubbles.js";
import { wasSpeechAsked } from "../../../src/outbox/media.js";
import { failedTurnsAfter } from "../../../src/reports/owed.js";
import { startWorld } from "../../support/world.js";

// Earlier releases stored the English sentence where a text with its code now goes.
const OLD = { problem: "It broke.", fix: "Mend it." };

it("an old alert shows, and is told in its English to the owner of a Chinese persona", async () => {
  const world = await startWorld({ owners: [9], persona: { language: "zh" } });
  const alert = { ...OLD, cause: "old", raisedAt: 0, until: FOREVER, toldOwners: 0, webhookTries: 0 };
  await world.command(({ db }) => db.insertInto("alerts").values(alert).execute());
  await world.restart();
  expect(inLanguage((await world.status()).alerts, "zh")).toEqual([{ ...OLD, cause: "old" }]);
  expect(world.qq.attempts.map(({ text }) => text)).toEqual(["⚠ It broke. Mend it."]);
});

it("an old failed turn shows beside a new one, which has its code and both languages", async () => {
  const world = await startWorld();
  world.model.script = () => "no JSON";
  for (const user of [1, 2]) await world.private(user, "在吗");
  await world.command(({ db }) => db.updateTable("turns").set(OLD).where("id", "=", 1).execute());
  const turns = await failedTurnsAfter(world.store, 0, 10);
  expect(turns.map(({ problem }) => [problem.code, problem.zh, problem.en])).toEqual([
    ["", "It broke.", "It broke."],
    ["answer.malformed", "模型的回答不符合要求的格式。", "The model's answer is not in the format asked for."],
  ]);
});

it("an old step of a trail shows, and still says that speech may have been billed", () => {
  const why = "speech was asked for; without it, it goes as text";
  const bubble = (words) => ({ trail: JSON.stringify([{ at: 1, state: "pending", why: words }]) });
  expect(inLanguage(trailOf(bubble(why)), "zh")).toEqual([{ at: 1, state: "pending", why }]);
  expect([why, "its speech is ready"].map(bubble).map(wasSpeechAsked)).toEqual([true, false]);
});

it("a blocked person's old request shows, and still keeps the next from being stored", async () => {
  const world = await startWorld({ blocked: [1] });
  const ask = (key) =>
    world.qq.events.request({ kind: "friend", peer: "1", speaker: "qq:1", key, handle: key, comment: "" });
  const why = "blocked, or too many are waiting";
  await ask("first");
  await ask("second");
  await world.command(({ db }) => db.updateTable("requests").set({ why }).execute());
  await ask("third");
  expect(inLanguage(await latestRequests(world.store, 10), "zh")).toMatchObject([{ key: "first", why }]);
});
