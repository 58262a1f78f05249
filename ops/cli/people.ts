import { catchUpIndex } from "../../src/memory/indexing.js";
import { link as linkSpeakers, listPeople, unlink as unlinkSpeaker } from "../../src/people/people.js";
import { speakerSchema } from "../../src/settings.js";
import { UserError } from "../../src/user-error.js";
import { inHome, transactionsOf } from "../home.js";
import { printable, stamp } from "./printing.js";

export function toSpeaker(text: string): string {
  const speaker = speakerSchema.safeParse(text).data;
  if (!speaker) throw new UserError("Write a speaker as a QQ number, or as in qq:20001.");
  return speaker;
}

export function list({ limit, json }: { limit: number; json?: boolean }): Promise<void> {
  return inHome(async (home) => {
    await catchUpIndex(transactionsOf(home));
    const people = await listPeople(home.store, limit);
    if (json) return console.log(JSON.stringify(people, null, 2));
    if (people.length === 0) console.log("Nobody has spoken yet.");
    for (const { speakers, names, lastSeenAt, suggested } of people) {
      const guess = suggested ? `  (the persona takes them for ${suggested})` : "";
      console.log(
        `${speakers.join(" = ")}  ${stamp(lastSeenAt, home.config)}  ${printable(names.map((name) => JSON.stringify(name)).join(", "))}${guess}`,
      );
    }
  });
}

export function link(one: string, other: string): Promise<void> {
  return inHome(async (home) => {
    const [first, second] = [toSpeaker(one), toSpeaker(other)];
    await transactionsOf(home).run((tx) => linkSpeakers(tx, first, second));
    console.log(`${first} and ${second} are one person: what either said in private can be recalled with the other.`);
  });
}

export function unlink(speaker: string): Promise<void> {
  return inHome(async (home) => {
    console.log(
      (await transactionsOf(home).run((tx) => unlinkSpeaker(tx, toSpeaker(speaker))))
        ? "Unlinked."
        : "They were not linked to anyone.",
    );
  });
}
