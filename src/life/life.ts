import { only, statement } from "../store/statement.js";
import type { Flag, Session } from "../store/store.js";
import type { Tx } from "../store/transaction.js";

declare module "../store/store.js" {
  interface Tables {
    life: Life;
  }
}

export const WAKE_CONDITIONS = ["at_time", "consolidation_complete", "explicit_wake"] as const;
export type WakeCondition = (typeof WAKE_CONDITIONS)[number];

/** What is true of the persona everywhere. There is one row, to which features add columns. */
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
}

const read = statement((db, _: object) => db.selectFrom("life").selectAll());

export async function getLife(session: Session): Promise<Life> {
  return only(await read(session, {}));
}

const update = statement((db, changes: Partial<Life>) => db.updateTable("life").set(changes));

export async function updateLife(tx: Tx, changes: Partial<Life>): Promise<void> {
  await update(tx, changes);
}
