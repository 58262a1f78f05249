import { only, statement } from "../store/statement.js";
import type { Session } from "../store/store.js";
import type { Flag } from "../store/tables.js";
import type { Tx } from "../store/transaction.js";

export const WAKE_CONDITIONS = ["at_time", "consolidation_complete", "explicit_wake"] as const;
export type WakeCondition = (typeof WAKE_CONDITIONS)[number];

/** What is true of the persona everywhere. There is one row. */
export interface Life {
  id: 1;
  /** Null while it is awake. */
  sleptAt: number | null;
  wakeCondition: WakeCondition | null;
  /** The earliest that its condition can end the sleep. */
  wakeAt: number | null;
  wokeAt: number;
  /** Awake, but conversations are held until the self turn of waking has ended. */
  waking: Flag;
  muted: Flag;
  /** JSON: `Attention`. */
  attention: string | null;
  attentionUntil: number;
  /** Only a bedtime after this opens a turn. */
  bedtimeAfter: number | null;
  /** The earliest that another wish is weighed. */
  wishAfter: number;
  /** JSON: when owners were sent alerts, within the last hour. */
  alertsToldAt: string;
  /** Fingerprints of the settings, to notice a change that was made while the bridge was down. */
  environment: string;
  budget: string;
  /** JSON: the settings that a host has changed with `updateConfig`. */
  overrides: string;
  /** JSON: `Axes`. */
  axes: string;
  /** Message ids, up to which each job has been. */
  indexedThrough: number;
  expiredThrough: number;
  /** When the daily consolidation last ran. */
  dailyAfter: number | null;
  /** Nothing from before this is answered. */
  restoredAt: number;
  /** Erased text may still be in the store's log. */
  unscrubbed: Flag;
  /** As it was at `moodAt`. See `moodOf`. */
  mood: number;
  moodAt: number;
  /** The hash of the diary's last entry. */
  diaryHead: string;
  /** Turns of personal time that have been granted and not yet taken. */
  personalLeft: number;
}

const read = statement((db, _: object) => db.selectFrom("life").selectAll());

export async function getLife(session: Session): Promise<Life> {
  return only(await read(session, {}));
}

const update = statement((db, changes: Partial<Life>) => db.updateTable("life").set(changes));

export async function updateLife(tx: Tx, changes: Partial<Life>): Promise<void> {
  await update(tx, changes);
}
