import { readDiary, verifyDiary } from "../../src/inner/diary.js";
import { OPERATOR } from "../../src/memory/audience.js";
import { privateChatsOf } from "../../src/people/people.js";
import { type LifeEvent, post } from "../../src/phases/mailbox.js";
import { UserError } from "../../src/user-error.js";
import { inHome, transactionsOf } from "../home.js";
import { printable, stamp } from "./printing.js";

export function showDiary({ limit }: { limit: number }): Promise<void> {
  return inHome(async ({ store, config }) => {
    const entries = await readDiary(store, OPERATOR, Number.MAX_SAFE_INTEGER, limit);
    if (entries.length === 0) console.log("The diary is empty.");
    for (const { id, at, conversation, text } of entries.reverse())
      console.log(`${id}  ${stamp(at, config)}  ${conversation}\n    ${printable(text ?? "")}`);
  });
}

export function verify(): Promise<void> {
  return inHome(async (home) => {
    const { entries, brokenAt } = await transactionsOf(home).run(verifyDiary);
    if (brokenAt !== null)
      throw new UserError(
        `The diary's chain breaks at entry ${brokenAt}: it was changed or removed outside the persona.`,
      );
    console.log(`The chain is whole: ${entries} entries.`);
  });
}

export function send(event: LifeEvent): Promise<void> {
  return inHome(async (home) => {
    await transactionsOf(home).run((tx) => post(tx, event));
    console.log("It is in the mailbox, which the running bridge reads within a second.");
  });
}

export function task(words: string[], { conversation }: { conversation?: string }): Promise<void> {
  return inHome(async ({ store, settings }) => conversation ?? (await privateChatsOf(store, settings.owners))[0]).then(
    (chat) => {
      if (!chat)
        throw new UserError("A task reports to an owner's private chat. Set owners, and write to the persona once.");
      return send({ kind: "task", conversation: chat, text: words.join(" ") });
    },
  );
}
