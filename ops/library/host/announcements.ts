import type { Feature } from "../../../src/hooks/index.js";
import { type Erased, IMPERSONAL } from "../../../src/hooks/index.js";
import { type PendingGroup, pendingByPerson } from "../../../src/life/index.js";
import type { Job, Transactions, Tx } from "../../../src/store/index.js";
import { claimLease, finishWork, NO_CONNECTOR, requestWork } from "../../../src/store/index.js";

declare module "../../../src/store/store.js" {
  interface WorkKinds {
    announce: true;
  }
  interface Tables {
    announcements: Numbered<AnnouncementRow>;
  }
}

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

const WORK = { kind: "announce", key: "all", lane: NO_CONNECTOR } as const;

async function announce(tx: Tx, announcement: Announcement): Promise<void> {
  await tx.db
    .insertInto("announcements")
    .values({ announcement: JSON.stringify(announcement), offered: 0 })
    .execute();
  await requestWork(tx, WORK, tx.now);
}

async function offerAgain(tx: Tx): Promise<void> {
  await tx.db.updateTable("announcements").set({ offered: 0 }).execute();
  await requestWork(tx, WORK, tx.now);
}

/** False if it had been taken already. */
export async function takeAnnouncement({ db }: Tx, id: number): Promise<boolean> {
  return (await db.deleteFrom("announcements").where("id", "=", id).returning("id").execute()).length > 0;
}

/** Offers announcements one at a time, in order. */
function announceJob(transactions: Transactions, observer: Observer): Job {
  return async (key, signal) => {
    const row = await transactions.run(async (tx) => {
      if (!(await claimLease(tx, WORK.kind, key))) return undefined;
      const next = await tx.db
        .selectFrom("announcements")
        .selectAll()
        .where("offered", "=", 0)
        .orderBy("id")
        .limit(1)
        .executeTakeFirst();
      if (!next) await finishWork(tx, WORK.kind, key, { at: null });
      return next;
    });
    if (!row) return;
    const isTaken = await observer(row.id, JSON.parse(row.announcement), signal);
    await transactions.runWithRetry(async (tx) => {
      if (isTaken) await takeAnnouncement(tx, row.id);
      else await tx.db.updateTable("announcements").set({ offered: 1 }).where("id", "=", row.id).execute();
      await finishWork(tx, WORK.kind, key, { at: tx.now });
    }, signal);
  };
}

/** One that waits for the host names those who had written. */
async function eraseNames({ db }: Tx, { people, conversations }: Erased): Promise<void> {
  for (const row of await db.selectFrom("announcements").selectAll().execute()) {
    const waiting: Announcement = JSON.parse(row.announcement);
    if (waiting.kind !== "wake") continue;
    const groups = waiting.groups.filter((it) => !people.has(it.speaker) && !conversations.has(it.conversation));
    const announcement = JSON.stringify({ ...waiting, groups });
    await db.updateTable("announcements").set({ announcement }).where("id", "=", row.id).execute();
  }
}

/** What the library adds to the engine: its two tables, and the telling of its host. */
export function hostFeature(observer: Observer): Feature {
  return {
    tables: { announcements: { forget: eraseNames, restore: "kept" }, operations: IMPERSONAL },
    jobs: [{ kind: "announce", create: ({ transactions }) => announceJob(transactions, observer) }],
    on: {
      opened: offerAgain,
      identified: (tx, { id }) => announce(tx, { kind: "identity", turn: id }),
      decided: (tx, { turn }) => announce(tx, { kind: "decision", turn: turn.id }),
      failed: (tx, { id }) => announce(tx, { kind: "failure", turn: id }),
      woke: async (tx) => announce(tx, { kind: "wake", groups: await pendingByPerson(tx) }),
    },
  };
}
