import { MINUTE } from "../base/clock.js";
import type { SpeakerId } from "../base/segment.js";
import type { Conversation } from "../chat/conversations.js";
import { getLife } from "../chat/life.js";
import { blocksOf, isOnTrial } from "../chat/reins.js";
import type { JournalEntry } from "../store/journal.js";
import type { Session } from "../store/store.js";
import type { Tx } from "../store/transaction.js";

/** The store, read at a time and under the settings of that time. */
export type Moment = Pick<Tx, "db" | "now" | "settings">;

/** What holds a chat just now. A time is null unless it is still to come. */
export interface Held {
  isOnTrial: boolean;
  quietedUntil: number | null;
  takenOverUntil: number | null;
}

export function heldState({ now, settings }: Moment, conversation: Conversation): Held {
  const { quietedUntil, takenOverUntil } = conversation;
  return {
    isOnTrial: isOnTrial(settings, conversation),
    quietedUntil: quietedUntil > now ? quietedUntil : null,
    takenOverUntil: takenOverUntil > now ? takenOverUntil : null,
  };
}

/** Until when each is blocked. For those that the config names it is null, since only the config can end that. */
export async function allBlocks(moment: Moment): Promise<Map<SpeakerId, number | null>> {
  const configured = moment.settings.blocked.map((speaker) => [speaker, null] as const);
  return new Map<SpeakerId, number | null>([...blocksOf(await getLife(moment), moment.now), ...configured]);
}

export type KeptOutBy = "quiet" | "takeover";

const FIELDS = [
  ["quiet", "quietedUntil"],
  ["takeover", "takenOverUntil"],
] as const;
/** The journal has no index by chat, so only its end is searched. */
const SEARCHED = 5000;
/** Quiet and takeover also dismiss what was pending when they began. */
const PENDING_MS = 5 * MINUTE;

/** Returns a function that tells which of them, if either, left unanswered a message that came at a time. */
export async function keptOutHistory({ db }: Session, chat: string): Promise<(at: number) => KeptOutBy | null> {
  const rows = await db
    .selectFrom("journal")
    .select("entry")
    .where("id", ">", (eb) => eb.selectFrom("journal").select((it) => it(it.fn.max("id"), "-", SEARCHED).as("id")))
    .where("entry", "like", `%"chat":${JSON.stringify(chat)}%`)
    .orderBy("id")
    .execute();
  const entries = rows.flatMap(({ entry }) => {
    const it: JournalEntry = JSON.parse(entry);
    return "chat" in it && it.chat === chat ? it : [];
  });
  const spans = FIELDS.flatMap(([by, field]) =>
    entries
      .flatMap(({ at, reins }) => (reins[field] === undefined ? [] : { by, from: at, to: reins[field] }))
      .map((span, index, all) => ({ ...span, to: Math.min(span.to, all[index + 1]?.from ?? Infinity) }))
      .filter(({ from, to }) => to > from),
  );
  const within = (at: number, leadMs: number): KeptOutBy | undefined =>
    spans.find(({ from, to }) => from - leadMs <= at && at < to)?.by;
  return (at) => within(at, 0) ?? within(at, PENDING_MS) ?? null;
}
