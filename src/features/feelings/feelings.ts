import { HOUR } from "../../base/clock.js";
import { getLife, type Life, updateLife } from "../../chat/life.js";
import type { Turn } from "../../chat/turns.js";
import type { View } from "../../hooks/view.js";
import type { Session } from "../../store/store.js";
import type { Tx } from "../../store/transaction.js";

declare module "../../chat/life.js" {
  interface Life {
    /** As it was at `moodAt`. See `moodOf`. */
    mood: number;
    moodAt: number;
  }
}

declare module "../../store/store.js" {
  interface Tables {
    elections: Numbered<Choice>;
  }
}

export const TENDINGS = ["pin", "silence", "refocus", "heal_scar", "break_bond", "revisit", "dispose"] as const;

/** Something that a turn chose to feel, or to do about a memory, with its reason. */
export interface Choice {
  id: number;
  conversation: string;
  turn: number;
  action: "feel" | (typeof TENDINGS)[number];
  /** A speaker, or a record as in `r7`. */
  target: string;
  /** From -3 to 3, and 0 for a tending. */
  value: number;
  /** A feeling that does not fade, until it is broken or healed. */
  mark: "bond" | "scar" | null;
  reason: string;
  at: number;
}

const MOOD_HALF_LIFE = 6 * HOUR;
const FEELING_HALF_LIFE = 14 * 24 * HOUR;

/** From -1 to 1. It is a number without text, so it holds everywhere. */
export function moodOf({ mood, moodAt }: Life, now: number): number {
  return Math.round(100 * mood * 0.5 ** (Math.max(now - moodAt, 0) / MOOD_HALF_LIFE)) / 100;
}

export async function choose(
  tx: Tx,
  { id: turn, conversation }: Turn,
  choice: Omit<Choice, "id" | "at" | "turn" | "conversation">,
): Promise<void> {
  await tx.db
    .insertInto("elections")
    .values({ ...choice, conversation, turn, at: tx.now })
    .execute();
  if (choice.value === 0) return;
  // Each step covers part of the way that is left, so no flood of feelings leaves the range.
  const mood = moodOf(await getLife(tx), tx.now);
  await updateLife(tx, {
    mood: mood + (Math.sign(choice.value) - mood) * 0.08 * Math.abs(choice.value),
    moodAt: tx.now,
  });
}

export interface Feeling {
  /** From -3 to 3. */
  value: number;
  /** Bonds and scars, and the latest other feeling. */
  reasons: Pick<Choice, "turn" | "mark" | "reason">[];
}

/** What is felt toward a speaker or a record, from what was felt in this audience alone. */
export async function feelingToward(view: View, target: string): Promise<Feeling | null> {
  const visible: Pick<Choice, "id" | "turn" | "at" | "value" | "mark" | "reason">[] = [];
  for (const conversation of view.audience.conversations) {
    const where = { conversation, target, action: "feel" } as const;
    const query = { where, orderBy: { mark: "asc", id: "desc" }, limit: 20 } as const;
    const felt = await view.rows("elections", ["id", "turn", "at", "value", "mark", "reason"], query);
    visible.push(...felt.sort((a, b) => b.id - a.id));
  }
  if (visible.length === 0) return null;
  const sum = visible.reduce(
    (total, { value, mark, at }) => total + value * (mark ? 1 : 0.5 ** ((view.now - at) / FEELING_HALF_LIFE)),
    0,
  );
  const reasons = [
    ...visible.filter(({ mark }) => mark).slice(0, 2),
    ...visible.filter(({ mark }) => !mark).slice(0, 1),
  ];
  return { reasons, value: Math.round(10 * Math.max(-3, Math.min(3, sum))) / 10 };
}

/** For the operator: all that was elected, or with `targets` all about those. Newest first. */
export function listChoices(
  { db }: Session,
  targets: readonly string[] | null,
  before: number,
  limit: number,
): Promise<Choice[]> {
  const older = db.selectFrom("elections").selectAll().where("id", "<", before);
  return (targets ? older.where("target", "in", targets) : older).orderBy("id", "desc").limit(limit).execute();
}
