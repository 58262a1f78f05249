import { readText } from "../../../src/base/index.js";
import type { Feature } from "../../../src/hooks/index.js";
import { type Erased, IMPERSONAL } from "../../../src/hooks/index.js";
import { type PendingGroup, pendingByPerson } from "../../../src/life/index.js";
import type { Job, Transactions, Tx } from "../../../src/store/index.js";
import { claimLease, finishWork, NO_CONNECTOR, requestWork } from "../../../src/store/index.js";
import { attempt, type Link, report } from "./link.js";
import type { Decision } from "./port.js";
import { describeTurn } from "./turns.js";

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

/** Kept until the host has taken it, so that a crash repeats it rather than losing it. */
export interface AnnouncementRow {
  id: number;
  /** JSON. */
  announcement: string;
  /** The host has seen it since the runtime opened, and has not taken it. */
  offered: 0 | 1;
}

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

/** Gives it to the host's callback. Resolves to whether the host has taken it for good. */
async function tell(link: Link, id: number, announcement: Announcement): Promise<boolean> {
  const { host, run } = link;
  if (announcement.kind === "wake") {
    const answer = await host.onWake?.({ wakeId: String(id), groups: announcement.groups });
    return Object(answer).status !== "queued";
  }
  const { turn, context } = await run((tx) => describeTurn(tx, announcement.turn));
  if (announcement.kind === "failure")
    report(link, new Error(`Turn ${turn.id} failed. ${readText(turn.problem)} ${readText(turn.fix)}`));
  const decision: Decision = JSON.parse(turn.decision ?? "{}");
  const about = { ...context, decisionId: String(turn.id) };
  if (announcement.kind === "decision") await host.onDecision?.(decision, about);
  if (announcement.kind === "identity" && decision.identityPlan) await host.onIdentity?.(decision.identityPlan, about);
  return true;
}

/** Offers announcements one at a time, in order. A callback that throws is offered the same again at the next `open`. */
function announceJob(transactions: Transactions, link: Link): Job {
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
    const isTaken = await attempt(link, () => tell(link, row.id, JSON.parse(row.announcement)), signal);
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
    const groups = waiting.groups.filter(
      (it) => !people.includes(it.speaker) && !conversations.includes(it.conversation),
    );
    const announcement = JSON.stringify({ ...waiting, groups });
    await db.updateTable("announcements").set({ announcement }).where("id", "=", row.id).execute();
  }
}

/** What the library adds to the engine: its two tables, and the telling of its host. */
export function hostFeature(link: Link): Feature {
  return {
    tables: { announcements: { forget: eraseNames, restore: "kept" }, operations: IMPERSONAL },
    jobs: [{ kind: "announce", create: ({ transactions }) => announceJob(transactions, link) }],
    on: {
      opened: offerAgain,
      identified: (tx, { id }) => announce(tx, { kind: "identity", turn: id }),
      decided: (tx, { turn }) => announce(tx, { kind: "decision", turn: turn.id }),
      failed: (tx, { id }) => announce(tx, { kind: "failure", turn: id }),
      woke: async (tx) => announce(tx, { kind: "wake", groups: await pendingByPerson(tx) }),
    },
  };
}
