import type { PendingGroup } from "../life/summary.js";
import type { Transactions, Tx } from "../store/transaction.js";
import { claim, finish, HOME_LANE, request } from "../work/rows.js";
import type { Job } from "../work/scheduler.js";

/** Something that happened, for a host that embeds the runtime. */
export type Announcement =
  { kind: "decision" | "identity" | "failure"; turn: number } | { kind: "wake"; groups: PendingGroup[] };

/** Kept until the observer has taken it, so that a crash repeats it rather than losing it. */
export interface AnnouncementRow {
  id: number;
  /** JSON. */
  announcement: string;
  /** The observer has seen it since the runtime opened, and has not taken it. */
  offered: 0 | 1;
}

/** Resolves to whether it has taken the announcement for good. It never rejects. */
export type Observer = (id: number, announcement: Announcement, signal: AbortSignal) => Promise<boolean>;

const WORK = { kind: "announce", key: "all", lane: HOME_LANE } as const;

export async function announce(tx: Tx, announcement: Announcement): Promise<void> {
  if (!tx.isObserved) return;
  await tx.db
    .insertInto("announcements")
    .values({ announcement: JSON.stringify(announcement), offered: 0 })
    .execute();
  await request(tx, WORK, tx.now);
}

export async function offerAgain(tx: Tx): Promise<void> {
  await tx.db.updateTable("announcements").set({ offered: 0 }).execute();
  await request(tx, WORK, tx.now);
}

/** False if it had been taken already. */
export async function takeAnnouncement({ db }: Tx, id: number): Promise<boolean> {
  return (await db.deleteFrom("announcements").where("id", "=", id).returning("id").execute()).length > 0;
}

/** Offers announcements one at a time, in order. */
export function announceJob(transactions: Transactions, observer: Observer): Job {
  return async (key, signal) => {
    const row = await transactions.run(async (tx) => {
      if (!(await claim(tx, WORK.kind, key))) return undefined;
      const next = await tx.db
        .selectFrom("announcements")
        .selectAll()
        .where("offered", "=", 0)
        .orderBy("id")
        .limit(1)
        .executeTakeFirst();
      if (!next) await finish(tx, WORK.kind, key, { at: null });
      return next;
    });
    if (!row) return;
    const isTaken = await observer(row.id, JSON.parse(row.announcement), signal);
    await transactions.insist(async (tx) => {
      if (isTaken) await takeAnnouncement(tx, row.id);
      else await tx.db.updateTable("announcements").set({ offered: 1 }).where("id", "=", row.id).execute();
      await finish(tx, WORK.kind, key, { at: tx.now });
    }, signal);
  };
}
