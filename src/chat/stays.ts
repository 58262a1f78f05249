import { sql } from "kysely";
import type { SpeakerId } from "../base/segment.js";
import { statement } from "../store/statement.js";
import type { Session } from "../store/store.js";
import type { Tx } from "../store/transaction.js";
import { chatOf, hears } from "./conversations.js";
import type { Message } from "./messages.js";

declare module "../store/store.js" {
  interface Tables {
    stays: StayRow;
  }
}

export interface Member {
  speaker: SpeakerId;
  conversation: string;
}

/** A time for which someone was provably in a group: from their first message to the last proof, both included. */
export interface Stay extends Member {
  firstAt: number;
  lastAt: number;
}

/** Each known join or leave begins a row, even one that stays empty, so that no proof can reach across it. */
interface StayRow extends Member {
  /** The time of that join or leave, or 0 for the row before the first. */
  since: number;
  firstAt: number | null;
  lastAt: number | null;
}

const rowsOf = statement((db, { speaker }: { speaker: SpeakerId }) =>
  db.selectFrom("stays").selectAll().where("speaker", "=", speaker).orderBy("since"),
);

const lastBegun = statement((db, { at, ...member }: Member & { at: number }) =>
  db
    .selectFrom("stays")
    .selectAll()
    .where((eb) => eb.and(member))
    .where("since", "<=", at)
    .orderBy("since", "desc")
    .limit(sql.lit(1)),
);

const save = statement((db, { speaker, conversation, since, ...times }: StayRow) =>
  db
    .insertInto("stays")
    .values({ speaker, conversation, since, ...times })
    .onConflict((conflict) => conflict.columns(["speaker", "conversation", "since"]).doUpdateSet(times)),
);

const EMPTY = { firstAt: null, lastAt: null };

async function rowAt(session: Session, { speaker, conversation }: Member, at: number): Promise<StayRow> {
  const [row] = await lastBegun(session, { speaker, conversation, at });
  return row ?? { speaker, conversation, since: 0, ...EMPTY };
}

function isStay(row: StayRow): row is StayRow & Stay {
  return row.firstAt !== null;
}

/** The stays of these speakers in the groups that the persona still hears. `isOpen` means that nothing is known to have ended it. */
export async function staysOf(tx: Tx, speakers: readonly SpeakerId[]): Promise<(Stay & { isOpen: boolean })[]> {
  const stays: (Stay & { isOpen: boolean })[] = [];
  for (const speaker of speakers) {
    const rows = await rowsOf(tx, { speaker });
    const latest = new Map(rows.map((row) => [row.conversation, row]));
    for (const row of rows.filter(isStay)) {
      const { connector, ...chat } = chatOf(row.conversation);
      if (hears(tx.settings, connector, chat)) stays.push({ ...row, isOpen: latest.get(row.conversation) === row });
    }
  }
  return stays;
}

/** Takes in what messages prove. They may come in any order, and more than once. */
export async function noteStays(
  tx: Tx,
  messages: readonly Pick<Message, "speaker" | "conversation" | "at" | "own" | "event">[],
): Promise<void> {
  const spoken = new Map<string, Member & { times: number[] }>();
  for (const { speaker, conversation, at, own, event } of messages) {
    if (own || event || chatOf(conversation).kind !== "group") continue;
    const key = `${speaker} ${conversation}`;
    spoken.get(key)?.times.push(at) ?? spoken.set(key, { speaker, conversation, times: [at] });
  }
  for (const member of spoken.values()) {
    let times = member.times;
    while (times.length > 0) {
      const row = await rowAt(tx, member, Math.max(...times));
      const proofs = times.filter((at) => at >= row.since || row.since === 0);
      if (isStay(row)) proofs.push(row.firstAt, row.lastAt);
      await save(tx, { ...row, firstAt: Math.min(...proofs), lastAt: Math.max(...proofs) });
      times = times.filter((at) => !proofs.includes(at));
    }
  }
}

/** They joined or left at this time. A stay that had reached across it is cut back to their messages on either side. */
export async function noteBreak(tx: Tx, { speaker, conversation }: Member, at: number): Promise<void> {
  const row = await rowAt(tx, { speaker, conversation }, at);
  if (row.since === at) return;
  if (!isStay(row) || row.lastAt < at) return void (await save(tx, { ...row, since: at, ...EMPTY }));
  const nearest = async (from: number, to: number, order: "asc" | "desc"): Promise<number | undefined> => {
    const theirs = tx.db
      .selectFrom("messages")
      .select("at")
      .where((eb) => eb.and({ conversation, speaker, event: 0 }))
      .where((eb) => eb.between("at", from, to));
    return (await theirs.orderBy("at", order).limit(1).executeTakeFirst())?.at;
  };
  const lastAt = row.firstAt < at ? ((await nearest(row.firstAt, at - 1, "desc")) ?? row.firstAt) : undefined;
  const firstAt = row.firstAt < at ? await nearest(at, row.lastAt, "asc") : row.firstAt;
  await save(tx, { ...row, ...(lastAt === undefined ? EMPTY : { lastAt }) });
  await save(tx, { ...row, since: at, ...(firstAt === undefined ? EMPTY : { firstAt }) });
}

/** The platform had them as a member at this time. That prolongs a stay, and never begins one. */
export async function noteSeen(tx: Tx, member: Member, at: number): Promise<void> {
  const row = await rowAt(tx, member, at);
  if (isStay(row) && row.lastAt < at) await save(tx, { ...row, lastAt: at });
}

/** For a clock that has gone back: a proof that now lies ahead would cover what is yet to be said. */
export async function dropFutureProofs(tx: Tx): Promise<void> {
  const { db, now } = tx;
  const ahead = db.selectFrom("stays").where((eb) => eb.or([eb("since", ">", now), eb("lastAt", ">=", now)]));
  const members = await ahead.select(["speaker", "conversation"]).distinct().execute();
  await db.deleteFrom("stays").where("since", ">", now).execute();
  await db.updateTable("stays").set(EMPTY).where("firstAt", ">=", now).execute();
  await db
    .updateTable("stays")
    .set({ lastAt: now - 1 })
    .where("lastAt", ">=", now)
    .execute();
  for (const member of members) await noteBreak(tx, member, now);
}
