import { DAY } from "../../../../src/base/clock.js";
import { startBuild } from "../../../../src/features/persona-model/builds.js";
import { RAW } from "../../../../src/features/persona-model/redact.js";
import { snapshotSchema } from "../../../../src/features/persona-model/schema.js";
import { snapshotText } from "../../../../src/features/persona-model/snapshot.js";
import { addRecord } from "../../../../src/memory/changes.js";
import { startWorld } from "../../../support/world.js";

export const GROUP = "qq:group:500";
export const PRIVATE = "qq:private:20001";

export async function textOf(pieces) {
  let text = "";
  for await (const piece of pieces) text += piece;
  return text;
}

export async function snapshotOf(world, view = RAW) {
  return snapshotSchema.parse(JSON.parse(await textOf(snapshotText({ db: world.store.db, view }, world.clock.now()))));
}

export function note(world, conversation, subject, text, daysAgo, more = {}) {
  const fields = {
    conversation,
    subject,
    text,
    document: "memory",
    createdAt: world.clock.now() - daysAgo * DAY,
  } as const;
  return world.engine.run((tx) => addRecord(tx, { ...fields, ...more }, []));
}

/** One pattern that cites and repeats all that it was shown. */
export function echo({ prompt }) {
  const lines = [...prompt.matchAll(/^([a-z]+\d+) .* "([^"]*)"$/gm)];
  const text = lines.map((line) => line[2]).join("+");
  return { patterns: [{ text, topic: "日常", members: lines.map((line) => line[1]) }] };
}

export async function build(world) {
  await world.engine.run(startBuild);
  await world.settle();
}

/** Two people in a group and one in private, each on two days: three faces and a volume, in four calls. */
export async function seededWorld(settings = {}) {
  const world = await startWorld(settings);
  for (const day of [2, 1]) {
    await note(world, GROUP, "qq:20001", `浇花${day}`, day);
    await note(world, GROUP, "qq:20002", `遛狗${day}`, day);
    await note(world, PRIVATE, "qq:20001", `失眠${day}`, day);
  }
  world.model.remember = echo;
  return world;
}
