import { hash } from "node:crypto";
import { MINUTE } from "../base/clock.js";
import type { SpeakerId } from "../base/segment.js";
import type { Incoming } from "../ports/connector.js";
import { addToJournal, type Forgettable, type Tombstone } from "../store/journal.js";
import { statement } from "../store/statement.js";
import type { Session } from "../store/store.js";
import type { Tx } from "../store/transaction.js";

declare module "../store/store.js" {
  interface Tables {
    tombstones: TombstoneRow;
  }
}

/** Says that something was forgotten up to a time, and holds nothing of what it was. */
export interface TombstoneRow {
  key: string;
  at: number;
  /** Bounds what it covers of live messages, so that a clock that ran fast shuts nobody out. */
  heardAt: number | null;
}

/** What is said live just after forgetting must not be taken for old. */
export const LIVE_SLACK_MS = 5 * MINUTE;
/** How long after a submission the platform may still carry it out. */
export const PROOF_WINDOW_MS = 11 * MINUTE;

/** Sixteen bits. Platforms rewrite line ends and pad mentions, so spaces do not count. */
export function wordsHash(text: string): string {
  return hash("sha256", text.replace(/\s+/g, ""), "hex").slice(0, 4);
}

const placeKey = (conversation: string, sentAt?: number, sequence?: string): string =>
  `${conversation} @${sentAt} ${sequence}`;

function keysOf(what: Forgettable): string[] {
  if ("record" in what) return [];
  if ("person" in what) return [what.person];
  const { conversation } = what;
  if ("words" in what) return [`${conversation} #${what.words}`];
  if (!("message" in what)) return [`${conversation} `];
  return [
    `${conversation} ${what.message}`,
    ...(what.sequence ? [placeKey(conversation, what.sentAt, what.sequence)] : []),
  ];
}

const upsert = statement((db, { key, ...times }: TombstoneRow) =>
  db
    .insertInto("tombstones")
    .values({ key, ...times })
    .onConflict((conflict) => conflict.column("key").doUpdateSet(times).where("tombstones.at", "<=", times.at)),
);

export async function addTombstones(tx: Tx, tombstones: readonly Tombstone[]): Promise<void> {
  await addToJournal(tx, tombstones);
  for (const { forget, at, heardAt = null } of tombstones)
    for (const key of keysOf(forget)) await upsert(tx, { key, at, heardAt });
}

export async function hasTombstone({ db }: Session, { forget, at }: Tombstone): Promise<boolean> {
  const rows = db
    .selectFrom("tombstones")
    .select("at")
    .where("key", "=", keysOf(forget)[0] ?? "");
  return (await rows.where("at", ">=", at).execute()).length > 0;
}

const find = statement((db, keys: Record<"person" | "conversation" | "message" | "place" | "words", string>) =>
  db
    .selectFrom("tombstones")
    .selectAll()
    .where("key", "in", [keys.person, keys.conversation, keys.message, keys.place, keys.words]),
);

/** Whether a message that a catch-up, a replay or an import brings had been forgotten. `ownWords` are the persona's. */
export async function isForgotten(
  tx: Tx,
  conversation: string,
  person: SpeakerId | null,
  { platformId, sentAt, sequence, fromHistory }: Pick<Incoming, "platformId" | "sentAt" | "sequence" | "fromHistory">,
  ownWords = "",
): Promise<boolean> {
  const keys = {
    person: person ?? "",
    conversation: `${conversation} `,
    message: `${conversation} ${platformId}`,
    place: placeKey(conversation, sentAt, sequence),
    words: ownWords && `${conversation} #${wordsHash(ownWords)}`,
  };
  return (await find(tx, keys)).some(({ key, at, heardAt }) => {
    if (key !== keys.person && key !== keys.conversation) return sentAt <= at + PROOF_WINDOW_MS;
    return fromHistory ? sentAt <= at : sentAt + LIVE_SLACK_MS <= (heardAt ?? at);
  });
}
