import { HOUR, MINUTE } from "../../base/clock.js";
import { prefixOf } from "../../base/quoting.js";
import {
  type CodedText,
  defineTexts,
  isText,
  readText,
  type StoredText,
  storeText,
  t,
  UserError,
} from "../../base/text.js";
import { type ChatConversation, hears, openConversation, updateConversation } from "../../chat/conversations.js";
import type { Words } from "../../chat/decision.js";
import { getLife } from "../../chat/life.js";
import { isBlocked } from "../../chat/reins.js";
import { addTrigger, scheduleOf, triggerOf } from "../../chat/schedule.js";
import type { IncomingRequest, RequestKind } from "../../ports/connector.js";
import { clearAlert, raiseAlert } from "../../store/alerts.js";
import type { Flag, Session } from "../../store/store.js";
import type { Tx } from "../../store/transaction.js";
import { requestWork } from "../../store/work.js";

declare module "../../chat/schedule.js" {
  interface Triggers {
    request: { id: number };
  }
}

declare module "../../store/store.js" {
  interface WorkKinds {
    account: true;
  }
  interface Tables {
    requests: Numbered<Request>;
  }
}

const TEXTS = defineTexts("request", {
  replaced: t("已被较新的请求取代", "a newer request replaced it"),
  turnedAway: t("对方已被屏蔽，或等待处理的太多", "blocked, or too many are waiting"),
  waiting: t("有好友申请或入群邀请等你处理。", "A friend request or an invitation is waiting."),
  waitingFix: t(
    "请到控制台的“人”页处理，或发送 /requests。",
    "Answer it on the console's People page, or send /requests.",
  ),
});

export const REQUEST_STATES = ["waiting", "submitted", "confirmed", "declined", "failed", "unknown"] as const;
export type RequestState = (typeof REQUEST_STATES)[number];

/** A friend request or a group invitation, and the receipt of its answer. */
export interface Request extends IncomingRequest {
  id: number;
  connector: string;
  /** Only the account's own list makes it `confirmed`. */
  state: RequestState;
  /** Null until someone has decided. */
  approve: Flag | null;
  remark: string | null;
  /** JSON: what the persona will say once it is confirmed. */
  words: string | null;
  /** Its answer has been handed to the connector, which has not replied. */
  inFlight: Flag;
  checks: number;
  checkAt: number | null;
  why: StoredText | null;
  askedPersona: Flag;
  at: number;
}

const TURNS_AN_HOUR = 10;
const MAX_WAITING = 1000;

function requestAccountJob(tx: Tx, connector: string): Promise<void> {
  return requestWork(tx, { kind: "account", key: connector, lane: connector }, tx.now);
}

/** Stores a request, since the platform will not show it again, and hands it to whoever decides. */
export async function acceptRequest(tx: Tx, connector: string, incoming: IncomingRequest): Promise<void> {
  const { kind, peer, key, handle, speaker } = incoming;
  const earlier = await tx.db
    .selectFrom("requests")
    .selectAll()
    .where((eb) => eb.and({ connector, kind, peer }))
    .execute();
  if (earlier.some((it) => it.key === key)) return;
  const open = earlier.find(({ state }) => state === "waiting");
  if (open && (open.handle === handle || open.approve !== null)) return updateRequest(tx, open, { handle });
  if (open) await updateRequest(tx, open, { state: "failed", words: null, why: storeText(TEXTS.replaced) });
  if (isBlocked(tx, await getLife(tx), speaker) || (await countRequests(tx, kind)).waiting >= MAX_WAITING) {
    // It is kept all the same, since another's request may share its handle, and an answer could then land on this one.
    const unanswered = {
      state: "failed",
      comment: "",
      why: storeText(TEXTS.turnedAway),
      inFlight: 0,
      checks: 0,
      askedPersona: 0,
    } as const;
    if (!earlier.some(({ why, at }) => isText(readText(why), TEXTS.turnedAway) && at > tx.now - MINUTE))
      await tx.db
        .insertInto("requests")
        .values({ ...incoming, ...unanswered, connector, at: tx.now })
        .execute();
    return;
  }

  const rules = tx.settings.chatRules[connector];
  const chosen = (kind === "group" ? rules?.groupInvitations : undefined) ?? rules?.friendRequests;
  const asked = await tx.db
    .selectFrom("requests")
    .select("id")
    .where("askedPersona", "=", 1)
    .where("at", ">", tx.now - HOUR)
    .limit(TURNS_AN_HOUR)
    .execute();
  const isUnusual =
    tx.settings.trial === true ||
    (kind === "group" && !hears(tx.settings, connector, { kind, peer })) ||
    (chosen === "persona" && asked.length >= TURNS_AN_HOUR);
  const isBusy =
    chosen === "persona" && triggerOf(scheduleOf(await chatWith(tx, { connector, speaker })).triggers, "request");
  const decider = isUnusual || isBusy ? "operator" : chosen;
  const row = { connector, kind, peer, key, handle, speaker, comment: prefixOf(incoming.comment, 300), at: tx.now };
  const { id } = await tx.db
    .insertInto("requests")
    .values({ ...row, state: "waiting", inFlight: 0, checks: 0, askedPersona: decider === "persona" ? 1 : 0 })
    .returning("id")
    .executeTakeFirstOrThrow();
  if (decider === "accept") await decideRequest(tx, id, true, null);
  else if (decider === "persona") await addTrigger(tx, await chatWith(tx, row), { kind: "request", id, at: tx.now });
  else await leaveToOperator(tx, id);
}

export function isUndecided(request: Request | undefined): request is Request {
  return request?.state === "waiting" && request.approve === null;
}

const CAUSE = "requests";

/** Tells the operator of a request that nobody has decided. */
export async function leaveToOperator(tx: Tx, id: number): Promise<void> {
  const request = await findRequest(tx, id);
  if (!isUndecided(request)) return;
  await raiseAlert(tx, { cause: CAUSE, problem: TEXTS.waiting, fix: TEXTS.waitingFix });
}

/** The private chat with whoever asked. */
export async function chatWith(
  tx: Tx,
  { connector, speaker }: Pick<Request, "connector" | "speaker">,
): Promise<ChatConversation> {
  const conversation = await openConversation(tx, connector, {
    kind: "private",
    peer: speaker.slice(speaker.indexOf(":") + 1),
  });
  await updateConversation(tx, conversation, { speaker });
  return conversation;
}

export function findRequest({ db }: Session, id: number): Promise<Request | undefined> {
  return db.selectFrom("requests").selectAll().where("id", "=", id).executeTakeFirst();
}

export async function updateRequest(tx: Tx, request: Request, changes: Partial<Request>): Promise<void> {
  await tx.db.updateTable("requests").set(changes).where("id", "=", request.id).execute();
  Object.assign(request, changes);
  if ((await undecided(tx, 1)).length === 0) await clearAlert(tx, CAUSE);
}

/** Keeps what the persona would say until the request is confirmed, or drops it if it never will be. False if it is. */
export async function keepWords(tx: Tx, id: number, words: Words[]): Promise<boolean> {
  const request = await findRequest(tx, id);
  if (request?.state === "confirmed") return false;
  if (request && request.approve !== 0 && request.state !== "failed")
    await updateRequest(tx, request, { words: JSON.stringify(words) });
  return true;
}

/** A request is decided once, by whoever comes first. */
export async function decideRequest(tx: Tx, id: number, approve: boolean, remark: string | null): Promise<void> {
  const request = await findRequest(tx, id);
  if (!isUndecided(request))
    throw new UserError(t(`请求 ${id} 已不在等待答复。`, `Request ${id} is not waiting for an answer.`));
  await updateRequest(tx, request, { approve: approve ? 1 : 0, remark: remark && prefixOf(remark, 32) });
  await requestAccountJob(tx, request.connector);
}

/** Has the account's lists read for every request that they could still confirm, or for one peer's. */
export async function recheck(tx: Tx, connector: string, peer?: string): Promise<void> {
  const due = await tx.db
    .updateTable("requests")
    .set({ checkAt: tx.now })
    .where("connector", "=", connector)
    .where("speaker", "!=", "")
    .where((eb) =>
      eb.or([
        eb("state", "=", "waiting"),
        eb.and([eb("state", "in", ["submitted", "unknown"]), eb("approve", "=", 1)]),
      ]),
    )
    .$if(peer !== undefined, (query) => query.where("peer", "=", peer as string))
    .returning("id")
    .execute();
  if (due.length > 0 || peer === undefined) await requestAccountJob(tx, connector);
}

export function undecided({ db }: Session, limit: number): Promise<Request[]> {
  return db
    .selectFrom("requests")
    .selectAll()
    .where("state", "=", "waiting")
    .where("approve", "is", null)
    .orderBy("id")
    .limit(limit)
    .execute();
}

export async function latestRequests(
  { db }: Session,
  limit: number,
  { before = Number.MAX_SAFE_INTEGER, state }: { before?: number; state?: RequestState } = {},
): Promise<(Omit<Request, "why"> & { why: CodedText | null })[]> {
  const older = db.selectFrom("requests").selectAll().where("id", "<", before).where("speaker", "!=", "");
  const rows = await (state ? older.where("state", "=", state) : older).orderBy("id", "desc").limit(limit).execute();
  return rows.map((row) => ({ ...row, why: readText(row.why) }));
}

export async function countRequests({ db }: Session, kind: RequestKind): Promise<Record<RequestState, number>> {
  const rows = await db
    .selectFrom("requests")
    .select(({ fn }) => ["state", fn.countAll<number>().as("count")])
    .where("kind", "=", kind)
    .groupBy("state")
    .execute();
  return Object.fromEntries(
    REQUEST_STATES.map((state) => [state, rows.find((row) => row.state === state)?.count ?? 0]),
  ) as Record<RequestState, number>;
}
