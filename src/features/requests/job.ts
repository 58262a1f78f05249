import { DAY, HOUR, MINUTE, SECOND } from "../../base/clock.js";
import { defineTexts, storeText, t } from "../../base/text.js";
import { findConnector, isOnline } from "../../chat/connectors.js";
import { MAX_BUBBLES } from "../../chat/decision.js";
import { enqueue } from "../../outbox/enqueue.js";
import type { Account, Contact, RequestKind, SendOutcome } from "../../ports/connector.js";
import { raiseAlert } from "../../store/alerts.js";
import type { Job } from "../../store/scheduler.js";
import type { Transactions, Tx } from "../../store/transaction.js";
import { claimLease, earliest, finishWork, renewLease } from "../../store/work.js";
import { chatWith, findRequest, type Request, updateRequest } from "./requests.js";

const TEXTS = defineTexts("request", {
  cutOff: t("还没收到平台的答复，程序就停了", "the process stopped before it had the platform's answer"),
  sharedHandle: t(
    "另一个请求的标识和它相同，请到平台自己的 App 里处理这两个",
    "another request has the same handle; answer both in the platform's own app",
  ),
  neverListed: t("好友或群列表里一直没有出现", "the list never showed it"),
  unsettled: t(
    "对好友申请或入群邀请的答复失败了，或一直没有得到确认。",
    "The answer to a friend request or an invitation failed, or was never confirmed.",
  ),
  unsettledFix: t(
    '请运行 "requests" 查看原因，并到平台自己的 App 里处理。',
    'Run "requests" to see why, and answer it in the platform\'s own app.',
  ),
});

/** The waits between looks at the list. After the last, an approval that it has not confirmed is unknown. */
const CHECKS_MS = [2 * SECOND, 10 * SECOND, MINUTE, 10 * MINUTE, HOUR];

type Step = { answer: Request } | { check: RequestKind };

/** The account job: answers one request, or reads one list. As in the outbox, `submitted` is durable first. */
export function accountJob(transactions: Transactions, account: Account | undefined): Job {
  return async (key, signal) => {
    const step = await transactions.run((tx) => nextStep(tx, key));
    if (!step || !account) return; // only a connector with an account reports requests
    const end = (record: (tx: Tx) => Promise<void>): Promise<void> =>
      transactions.runWithRetry(async (tx) => {
        if (await renewLease(tx, "account", key)) await record(tx);
        await finishWork(tx, "account", key, { at: tx.now });
      }, signal);
    if ("check" in step) {
      const contacts = await account.contacts(step.check);
      return end((tx) => recordList(tx, key, step.check, contacts));
    }
    const outcome = await account.answer(step.answer, step.answer.approve === 1, step.answer.remark);
    return end((tx) => recordOutcome(tx, step.answer.id, outcome));
  };
}

function openRequests({ db }: Tx, connector: string): Promise<Request[]> {
  return db
    .selectFrom("requests")
    .selectAll()
    .where("connector", "=", connector)
    .where("state", "in", ["waiting", "submitted", "unknown"])
    .orderBy("id")
    .execute();
}

async function nextStep(tx: Tx, connector: string): Promise<Step | null> {
  if (!(await claimLease(tx, "account", connector))) return null;
  const open = await openRequests(tx, connector);
  for (const request of open.filter(({ inFlight }) => inFlight)) {
    await updateRequest(tx, request, {
      state: "unknown",
      inFlight: 0,
      why: storeText(TEXTS.cutOff),
    });
  }
  if (!isOnline(await findConnector(tx, connector), tx.now))
    return finishWork(tx, "account", connector, { at: null }).then(() => null);

  const isDue = ({ checkAt }: Request): boolean => checkAt !== null && checkAt <= tx.now;
  for (const request of open.filter(
    (it) => it.state === "waiting" && it.approve !== null && (it.checks === 0 || isDue(it)),
  )) {
    if (await sharesHandle(tx, request, open)) {
      await updateRequest(tx, request, {
        state: "failed",
        words: null,
        why: storeText(TEXTS.sharedHandle),
      });
      await tellUnsettled(tx);
      continue;
    }
    await updateRequest(tx, request, {
      state: "submitted",
      inFlight: 1,
      checks: 0,
      checkAt: request.approve ? tx.now : null,
    });
    return { answer: request };
  }
  const due = open.find((it) => it.state !== "failed" && isDue(it));
  if (due) return { check: due.kind };
  await finishWork(
    tx,
    "account",
    connector,
    earliest(open.map(({ state, checkAt }) => ({ at: state === "failed" ? null : checkAt }))),
  );
  return null;
}

/** With another peer's request, open or failed. The platform would answer whichever of the two it finds first. */
async function sharesHandle({ db }: Tx, { connector, kind, handle, peer }: Request, open: Request[]): Promise<boolean> {
  if (open.some((it) => it.handle === handle && it.kind === kind && it.peer !== peer)) return true;
  const other = db
    .selectFrom("requests")
    .select("id")
    .where((eb) => eb.and({ connector, kind, handle, state: "failed" }))
    .where("peer", "!=", peer);
  return (await other.executeTakeFirst()) !== undefined;
}

async function recordOutcome(tx: Tx, id: number, outcome: SendOutcome): Promise<void> {
  const request = await findRequest(tx, id);
  if (request?.state !== "submitted") return;
  const why = outcome.kind === "sent" ? null : storeText(outcome.reason);
  const changes: Record<SendOutcome["kind"], Partial<Request>> = {
    sent: request.approve ? {} : { state: "declined", words: null },
    refused: { state: "failed", words: null, checkAt: null },
    not_sent: { state: "waiting", checks: 1, checkAt: tx.now + MINUTE },
    unknown: { state: "unknown" },
  };
  await updateRequest(tx, request, { ...changes[outcome.kind], inFlight: 0, why });
  if (outcome.kind === "refused") await tellUnsettled(tx);
}

async function recordList(tx: Tx, connector: string, kind: RequestKind, contacts: Contact[] | null): Promise<void> {
  const peers = new Set(contacts?.map(({ peer }) => peer));
  for (const request of await openRequests(tx, connector)) {
    if (request.kind !== kind || request.checkAt === null || request.checkAt > tx.now) continue;
    const wait = CHECKS_MS[request.checks];
    if (peers.has(request.peer)) await confirm(tx, request);
    else if (request.state === "waiting") await updateRequest(tx, request, { checkAt: null, checks: 0 });
    else if (wait === undefined) await giveUp(tx, request);
    else await updateRequest(tx, request, { checks: request.checks + 1, checkAt: tx.now + wait });
  }
}

async function giveUp(tx: Tx, request: Request): Promise<void> {
  if (request.checks === CHECKS_MS.length) await tellUnsettled(tx);
  await updateRequest(tx, request, {
    state: "unknown",
    checks: request.checks + 1,
    checkAt: null,
    why: request.why ?? storeText(TEXTS.neverListed),
  });
}

function tellUnsettled(tx: Tx): Promise<void> {
  return raiseAlert(
    tx,
    { cause: "requests:unsettled", problem: TEXTS.unsettled, fix: TEXTS.unsettledFix },
    tx.now + DAY,
  );
}

async function confirm(tx: Tx, request: Request): Promise<void> {
  const words = JSON.parse(request.words ?? "[]");
  await updateRequest(tx, request, { state: "confirmed", checkAt: null, words: null, why: null });
  if (words.length > 0)
    await enqueue(tx, await chatWith(tx, request), {
      kind: "proactive",
      turn: null,
      words,
      answers: [],
      begunAt: tx.now,
      maxBubbles: MAX_BUBBLES,
    });
}
