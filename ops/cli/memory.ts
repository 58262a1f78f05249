import { createModel } from "../../adapters/model/client.js";
import { rewriteStore } from "../../adapters/sqlite/copies.js";
import { systemClock } from "../../src/clock.js";
import { findMessage } from "../../src/inbox/messages.js";
import { correct, knownRecord, recordsNamed } from "../../src/memory/authoring.js";
import { listRecords, OFFERED } from "../../src/memory/browse.js";
import { setPromoted } from "../../src/memory/changes.js";
import { forget as forgetTarget, type Target } from "../../src/memory/forget.js";
import { textOfMessage } from "../../src/memory/lexical.js";
import { recallIn } from "../../src/memory/lookup.js";
import { recordIdOf, sourcesOf } from "../../src/memory/records.js";
import { readInstant } from "../../src/plans/time.js";
import type { Change } from "../../src/store/transaction.js";
import { UserError } from "../../src/user-error.js";
import { dropVault, inHome, syncVault, transactionsOf } from "../home.js";
import { storeFile } from "../stores.js";
import { confirm } from "./asking.js";
import { toSpeaker } from "./people.js";
import { printable, stamp } from "./printing.js";

const oneLine = (text: string): string => printable(text.replace(/\s+/g, " "));

export function search(
  words: string[],
  options: { conversation?: string; limit: number; past?: boolean; asOf?: string; json?: boolean },
): Promise<void> {
  return inHome(async (home) => {
    const { conversation = null, limit, past, json } = options;
    const asOf =
      options.asOf === undefined ? undefined : readInstant(options.asOf, Date.now(), home.settings.persona.timezone);
    if (asOf === null) throw new UserError("Write --as-of as in 2026-05-01 or 2026-05-01T09:00.");
    await syncVault(home);
    const model = createModel(home.config.model, { clock: systemClock });
    const hits = await recallIn(transactionsOf(home), model.embedder?.(), conversation, {
      text: words.join(" "),
      limit: Math.min(limit, 200),
      past,
      asOf,
    }).finally(() => model.close());
    if (!hits) throw new UserError("There is no such conversation. Write it as in qq:group:500.");
    if (json) return console.log(JSON.stringify({ hits }, null, 2));
    if (hits.length === 0)
      console.log(`Nothing was found.${conversation ? "" : " To search messages too, name a --conversation."}`);
    for (const hit of hits) {
      const [id, what] =
        "recordId" in hit
          ? [hit.recordId, hit.state === "active" ? hit.document : hit.state]
          : [`m${hit.eventId}`, hit.speaker];
      console.log(`${id}  ${stamp(hit.at, home.config)}  ${hit.conversation}  ${what}  ${oneLine(hit.text)}`);
    }
  });
}

/** Runs a change to memory, with the vault's edits taken in before it and the vault rewritten after. */
function changing(change: Change<string>): Promise<void> {
  return inHome(async (home) => {
    await syncVault(home);
    console.log(await transactionsOf(home).run(change));
    await syncVault(home);
  });
}

export function show(name: string): Promise<void> {
  return changing(async (tx) => {
    const record = await knownRecord(tx, name);
    const shown = (key: string, value: unknown): string =>
      /(At|From|To)$/.test(key) ? new Date(Number(value)).toISOString() : oneLine(String(value));
    const lines = Object.entries(record)
      .filter(([, value]) => value)
      .map(([key, value]) => `${key.padEnd(13)} ${shown(key, value)}`);
    for (const { message: id, speaker } of await sourcesOf(tx, { record: record.id })) {
      const message = await findMessage(tx, id);
      lines.push(
        `${"source".padEnd(13)} m${id} ${speaker}: ${message ? oneLine(textOfMessage(message)) : "(expired)"}`,
      );
    }
    return lines.join("\n");
  });
}

export function edit(which: string, words: string[]): Promise<void> {
  return changing(async (tx) => {
    const [record, ...others] = await recordsNamed(tx, which);
    if (!record || others.length > 0)
      throw new UserError(
        `${record ? "Several records hold those words" : "There is no such record"}. "memory search" shows their ids.`,
      );
    return `r${record.id} is superseded by r${(await correct(tx, record, words.join(" ").trim())).id}.`;
  });
}

export function promote(name: string | undefined, { undo }: { undo?: boolean }): Promise<void> {
  return changing(async (tx) => {
    if (name === undefined) {
      const offered = await listRecords(tx, OFFERED, 100);
      return (
        offered.map(({ id, conversation, text }) => `r${id}  ${conversation}  ${oneLine(text)}`).join("\n") ||
        "The persona has no entry about itself to offer."
      );
    }
    await setPromoted(tx, await knownRecord(tx, name), undo ? 0 : 1);
    return undo ? `${name} is back with its own audience.` : `${name} may now be shown in every conversation.`;
  });
}

interface ForgetOptions {
  person?: string;
  conversation?: string;
  message?: string;
  record?: string;
  withSources?: boolean;
  yes?: boolean;
}

function targetOf({ person, conversation, message, record, withSources }: ForgetOptions): Target {
  if ([person, conversation, message, record].filter(Boolean).length !== 1)
    throw new UserError("Name one of --person, --conversation, --message and --record.");
  if (person) return { person: toSpeaker(person) };
  if (conversation) return { conversation };
  return record
    ? { record: recordIdOf(record) ?? 0, withSources }
    : { message: /^m\d{1,15}$/.test(message ?? "") ? Number(message?.slice(1)) : 0 };
}

export function forget(options: ForgetOptions): Promise<void> {
  return inHome(async (home) => {
    const target = targetOf(options);
    if (!options.yes && !(await confirm("This cannot be undone, even by a restore. Forget it?")))
      throw new UserError("Nothing was forgotten. Add --yes to go ahead.");
    await syncVault(home);
    const { messages, records } = await transactionsOf(home).run((tx) => forgetTarget(tx, target));
    await syncVault(home);
    if (!home.settings.memory.vault) await dropVault(home.folder, transactionsOf(home));
    const isClean = home.config.databaseUrl !== undefined || (await rewriteStore(storeFile(home.folder)));
    console.log(
      `Forgot ${messages} messages and ${records} records.${isClean ? "" : " The store's log is in use, and will be emptied shortly."}`,
    );
  });
}
