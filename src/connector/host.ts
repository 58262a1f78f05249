import { clear, raise, requestAlerts } from "../alerts/alerts.js";
import { emit } from "../hooks/feature.js";
import { accept } from "../inbox/accept.js";
import { conversationId, hears, openConversation, updateConversation } from "../inbox/conversations.js";
import { recall } from "../inbox/recall.js";
import { noteTyping } from "../inbox/settling.js";
import { acceptPoke } from "../inbox/unasked.js";
import { acceptEcho, acceptLateOutcome } from "../outbox/receipts.js";
import { cleanName } from "../people/names.js";
import { signal } from "../plans/signals.js";
import type { Change, Transactions, Tx } from "../store/transaction.js";
import { defineTexts, storeFault, type Text, t } from "../text.js";
import { release } from "../work/rows.js";
import {
  dropNotes,
  findConnector,
  loadNotes,
  noteDown,
  offlineCause,
  recordGap,
  saveNotes,
  updateConnector,
} from "./connectors.js";
import type { Chat, ConnectorHost, ConnectorStatus } from "./port.js";

const TEXTS = defineTexts("connector", {
  offline: (id: string, problem: Text) => t(`${id}：${problem.zh}`, `${id}: ${problem}`),
});

/** The id reserved for the chat in the console's page. To log it as online would read as if an account had connected. */
const PAGE = "console";

/** The persona, as one connector sees it. */
export function hostFor(id: string, transactions: Transactions, closing: AbortSignal): ConnectorHost {
  const causeOf = (cause: string): string => `connector:${id}:${cause}`;
  // No history repeats these, so they wait for a store that is away.
  const insist = (change: Change<void>): Promise<void> => transactions.insist(change, closing);
  return {
    accept: (message) => transactions.run((tx) => accept(tx, id, message)),
    echo: (message) => transactions.run((tx) => acceptEcho(tx, id, message)),
    recall: (chat, platformId, sign) => insist((tx) => recall(tx, id, chat, platformId, sign)),
    request: (request) => insist((tx) => emit(tx, "requested", { connector: id, request })),
    contactAdded: (peer) => transactions.run((tx) => emit(tx, "contactsChanged", { connector: id, peer })),
    poke: (chat, speaker, name = "") => transactions.run((tx) => acceptPoke(tx, id, chat, speaker, cleanName(name))),
    typing: (chat) => transactions.run((tx) => noteTyping(tx, conversationId(id, chat))),
    lateOutcome: ({ bubble }, outcome) => insist((tx) => acceptLateOutcome(tx, bubble, outcome)),
    report: (status) => transactions.run((tx) => report(tx, id, status)),
    silence: (chat, until) => transactions.run((tx) => silence(tx, id, chat, until)),
    describe: (chat, { title, selfName, limits }) =>
      transactions.run(async (tx) => {
        if (!hears(tx.settings, id, chat)) return;
        const conversation = await openConversation(tx, id, chat);
        const before = [conversation.title, conversation.selfName].join("\n");
        await updateConversation(tx, conversation, {
          title: cleanName(title ?? "") || conversation.title,
          selfName: selfName === undefined ? conversation.selfName : cleanName(selfName),
          limits: limits ? JSON.stringify(limits) : conversation.limits,
        });
        if (before !== [conversation.title, conversation.selfName].join("\n"))
          await signal(tx, conversation, "environment_change");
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
      const row = await transactions.run((tx) => findConnector(tx, id));
      return row?.account && row.firstConnectedAt !== null
        ? { id: row.account, firstConnectedAt: row.firstConnectedAt }
        : null;
    },
    loadNotes: () => transactions.run((tx) => loadNotes(tx, id)),
    saveNotes: (notes) => transactions.run((tx) => saveNotes(tx, id, notes)),
  };
}

async function report(tx: Tx, id: string, status: ConnectorStatus): Promise<void> {
  const row = await findConnector(tx, id);
  if (row?.holder !== tx.holder) return;
  if (status.state !== "online") {
    const { state, problem, fix } = status;
    const stored = storeFault(status);
    await updateConnector(tx, id, { state, ...stored });
    if (row.state === "online") await noteDown(tx, id);
    if (state === "offline") await raise(tx, { cause: offlineCause(id), problem: TEXTS.offline(id, problem), fix });
    if (stored.problem === row.problem) return;
    const words = `${problem} ${fix}`;
    if (state === "connecting") tx.log(row.state === "online" ? "warn" : "info", { connector: id }, words);
    // The alert logs only the reason with which it began.
    else if (row.state === "offline") tx.log("warn", { connector: id }, words);
    return;
  }
  if (row.account !== status.account.id) {
    await updateConnector(tx, id, { account: status.account.id, firstConnectedAt: status.since });
    await dropNotes(tx, id);
  }
  await updateConnector(tx, id, {
    state: "online",
    problem: null,
    fix: null,
    accountName: cleanName(status.account.name),
    downSince: null,
  });
  await clear(tx, offlineCause(id));
  await release(tx, "offline", id);
  if (row.state !== "online") await emit(tx, "contactsChanged", { connector: id });
  await requestAlerts(tx);
  if (row.state !== "online" && id !== PAGE) tx.log("info", { connector: id, account: status.account.id }, "Online");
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
