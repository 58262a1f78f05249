import { clear, raise } from "../alerts/alerts.js";
import { accept } from "../inbox/accept.js";
import { conversationId, hears, openConversation, updateConversation } from "../inbox/conversations.js";
import { recall } from "../inbox/recall.js";
import { acceptEcho, acceptLateOutcome } from "../outbox/receipts.js";
import type { Store } from "../store/store.js";
import type { Transactions, Tx } from "../store/transaction.js";
import { release } from "../work/rows.js";
import { dropNotes, findConnector, loadNotes, recordGap, saveNotes, updateConnector } from "./connectors.js";
import type { Chat, ConnectorHost, ConnectorStatus } from "./port.js";

/** The persona, as one connector sees it. */
export function hostFor(id: string, store: Store, transactions: Transactions): ConnectorHost {
  const causeOf = (cause: string): string => `connector:${id}:${cause}`;
  return {
    accept: (message) => transactions.run((tx) => accept(tx, id, message)),
    echo: (message) => transactions.run((tx) => acceptEcho(tx, id, message)),
    recall: (chat, platformId) => transactions.run((tx) => recall(tx, id, chat, platformId)),
    lateOutcome: ({ bubble }, outcome) => transactions.run((tx) => acceptLateOutcome(tx, bubble, outcome)),
    report: (status) => transactions.run((tx) => report(tx, id, status, causeOf("offline"))),
    silence: (chat, until) => transactions.run((tx) => silence(tx, id, chat, until)),
    describe: (chat, { title, selfName }) =>
      transactions.run(async (tx) => {
        if (!hears(tx.settings, id, chat)) return;
        const conversation = await openConversation(tx, id, chat);
        await updateConversation(tx, conversation, {
          title: title ?? conversation.title,
          selfName: selfName ?? conversation.selfName,
        });
      }),
    gap: (chat, from, to) =>
      transactions.run((tx) => recordGap(tx, { conversation: conversationId(id, chat), from, to })),
    badInput: () =>
      transactions.run(async (tx) => {
        await updateConnector(tx, id, { badInputs: ((await findConnector(tx, id))?.badInputs ?? 0) + 1 });
      }),
    raise: (alert) => transactions.run((tx) => raise(tx, { ...alert, cause: causeOf(alert.cause) })),
    clear: (cause) => transactions.run((tx) => clear(tx, causeOf(cause))),
    async account() {
      const row = await findConnector(store, id);
      return row?.account && row.firstConnectedAt !== null
        ? { id: row.account, firstConnectedAt: row.firstConnectedAt }
        : null;
    },
    loadNotes: () => loadNotes(store, id),
    saveNotes: (notes) => transactions.run((tx) => saveNotes(tx, id, notes)),
  };
}

async function report(tx: Tx, id: string, status: ConnectorStatus, offlineCause: string): Promise<void> {
  const row = await findConnector(tx, id);
  if (row?.holder !== tx.holder) return;
  if (status.state !== "online") {
    const { state, problem, fix } = status;
    await updateConnector(tx, id, { state, problem, fix });
    if (state === "offline") await raise(tx, { cause: offlineCause, problem: `${id}: ${problem}`, fix });
    else if (problem !== row.problem)
      tx.log(row.state === "online" ? "warn" : "info", { connector: id }, `${problem} ${fix}`);
    return;
  }
  if (row.account !== status.account.id) {
    await updateConnector(tx, id, { account: status.account.id, firstConnectedAt: status.since });
    await dropNotes(tx, id);
  }
  await updateConnector(tx, id, { state: "online", problem: null, fix: null, accountName: status.account.name });
  await clear(tx, offlineCause);
  await release(tx, "offline", id);
  if (row.state !== "online") tx.log("info", { connector: id, account: status.account.id }, "Online");
}

async function silence(tx: Tx, id: string, chat: Chat, until: number | null): Promise<void> {
  if (!hears(tx.settings, id, chat)) return;
  const conversation = await openConversation(tx, id, chat);
  const wasSilenced = conversation.silencedUntil > tx.now;
  await updateConversation(tx, conversation, { silencedUntil: until ?? 0 });
  if (wasSilenced) await release(tx, "silenced", id);
  else if (until !== null)
    tx.log("warn", { conversation: conversation.id }, "The account may not speak here; replies are held");
}
