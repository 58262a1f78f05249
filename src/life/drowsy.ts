import { MINUTE } from "../base/clock.js";
import { type Conversation, isChat } from "../chat/conversations.js";
import { getLife, type Life, updateLife } from "../chat/life.js";
import type { Tx } from "../store/transaction.js";
import type { Next } from "../store/work.js";
import type { Sleep } from "./read-plans.js";
import { fallAsleep } from "./sleep.js";

// At a human tempo, a sleep that it chose while alone begins only when the talk has ended.

interface Drowsy extends Sleep {
  since: number;
  /** When its visits, in which it may say good night, will have begun. */
  notBefore: number;
}

/** Long enough for the answer to a question that it has just asked. */
const LULL_MS = 3 * MINUTE;
/** Nobody can keep it up for longer. */
const LONGEST_MS = 20 * MINUTE;

/** Begins a sleep, or at a human tempo has it begin soon. An owner's word, and dozing on after waking, take effect at once. */
export async function goToBed(tx: Tx, decidedIn: Conversation, sleep: Sleep, hasVisits: boolean): Promise<void> {
  const { waking, sleptAt } = await getLife(tx);
  if (tx.settings.turn.tempo !== "human" || isChat(decidedIn) || waking || sleptAt !== null)
    return fallAsleep(tx, decidedIn, sleep);
  const drowsy: Drowsy = { ...sleep, since: tx.now, notBefore: tx.now + (hasVisits ? LULL_MS : 0) };
  await updateLife(tx, { drowsy: JSON.stringify(drowsy) });
}

/** Falls asleep if the talk has ended, or else says when to ask again. */
export async function dozeOff(tx: Tx, self: Conversation, life: Life): Promise<Next> {
  const { since, notBefore, ...sleep }: Drowsy = JSON.parse(life.drowsy ?? "");
  const at = Math.min(Math.max((await lastTalk(tx)) + LULL_MS, notBefore), since + LONGEST_MS);
  if (at > tx.now) return { at };
  const isOver = sleep.wakeCondition === "at_time" && (sleep.wakeAt ?? 0) <= tx.now;
  await (isOver ? updateLife(tx, { drowsy: null }) : fallAsleep(tx, self, sleep));
  return { at: tx.now };
}

/** When it was last addressed, or last spoke. */
async function lastTalk({ db }: Tx): Promise<number> {
  const heard = db.selectFrom("conversations").select(({ fn }) => fn.max("quietAt").as("at"));
  const said = db.selectFrom("bubbles").select("readyAt as at").where("kind", "!=", "notice").orderBy("id", "desc");
  return Math.max((await heard.executeTakeFirst())?.at ?? 0, (await said.limit(1).executeTakeFirst())?.at ?? 0);
}
