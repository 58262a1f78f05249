import { requestAlerts } from "../alerts/alerts.js";
import { characterIn } from "../character/character.js";
import { FOREVER, HOUR, MINUTE, SECOND } from "../clock.js";
import { obey } from "../commands/commands.js";
import { commandIn } from "../commands/parse.js";
import { type ConnectorRow, listConnectors } from "../connector/connectors.js";
import type { Incoming } from "../connector/port.js";
import { attends } from "../life/attention.js";
import { getLife, type Life } from "../life/life.js";
import { requestIndexing } from "../memory/indexing.js";
import { isForgotten } from "../memory/tombstones.js";
import { interruptTyping } from "../outbox/cancel.js";
import { agendaOf, holdForHost, unhold } from "../plans/agenda.js";
import { noteAttachments } from "../senses/wanting.js";
import type { Tx } from "../store/transaction.js";
import { type Addressed, addressedInGroup, FOLLOW_UP_MS } from "./addressing.js";
import {
  type ChatConversation,
  type Conversation,
  hears,
  isOwners,
  limitsOf,
  openConversation,
  updateConversation,
} from "./conversations.js";
import { fingerprintOf, isDuplicate, placeOf } from "./duplicates.js";
import { hasPending, insertMessage, messagesWithPlatformId, pendingFrom, segmentsOf } from "./messages.js";
import { takeEarlyRecall } from "./recall.js";
import { isMedia, type Segment } from "./segment.js";
import { extendBurst } from "./settling.js";
import { noteChatter } from "./unasked.js";

export type Acceptance =
  /** `pending`: a turn will deal with it. `context`: stored, and shown to turns that others open. */
  | { status: "pending" | "context" | "recalled" | "command"; conversation: string; message: number }
  /** `ignored`: its group is denied, its speaker blocked or it has been forgotten, and nothing was stored. */
  | { status: "duplicate" | "ignored" };

/** Stores a message, and in the same transaction the turn that it is owed. This is promise 1's first half. */
export async function accept(tx: Tx, connectorId: string, message: Incoming): Promise<Acceptance> {
  const { settings, now } = tx;
  const speaker = message.speaker.id;
  if (!hears(settings, connectorId, message.chat) || settings.blocked.includes(speaker)) return { status: "ignored" };

  const conversation = await openConversation(tx, connectorId, message.chat);
  const fingerprint = fingerprintOf(message.segments);
  if (await isDuplicate(tx, conversation.id, message, fingerprint)) return { status: "duplicate" };

  if (await isForgotten(tx, conversation.id, speaker, message)) return { status: "ignored" };

  const life = await getLife(tx);
  const at = placeOf(message, now);
  const [quoted] = message.quotes
    ? await messagesWithPlatformId(tx, { conversation: conversation.id, platformId: message.quotes })
    : [];
  const isPrivate = conversation.kind === "private";
  const title = isPrivate ? message.speaker.name : message.chatTitle;
  await updateConversation(tx, conversation, {
    title: title || conversation.title,
    speaker: isPrivate ? speaker : null,
    limits: message.limits ? JSON.stringify(message.limits) : conversation.limits,
    openUntil: Math.max(conversation.openUntil, message.window?.closesAt ?? 0),
  });

  const connectors = await listConnectors(tx);
  const connector = connectors.find(({ id }) => id === connectorId);
  // One persona on two accounts must not answer itself.
  const fromSelf = connectors.some(({ account, leaseUntil }) => account === speaker && leaseUntil > now);
  const addressed = fromSelf ? null : await whyAddressed(tx, conversation, connector, message, at, quoted?.own === 1);
  const isFresh = isWorthAnswering(tx, conversation, connector, message) && !predatesRestore(life, message);
  const recalled = await takeEarlyRecall(tx, conversation.id, message);
  const command = addressed && commandIn(message.segments, conversation, settings);
  const isOwed = addressed && isFresh && !(await isThanked(tx, conversation, message));
  const state = recalled ? "recalled" : command ? "command" : isOwed ? "pending" : "context";
  const quote: Segment[] =
    !quoted && message.quotedText ? [{ kind: "media", media: "quote", label: message.quotedText }] : [];
  // A room says far more than is worth paying to consolidate, so only what a turn answers is.
  const isHeeded = conversation.kind !== "live" && attends(tx, life, conversation.id, speaker);

  const id = await insertMessage(tx, {
    conversation: conversation.id,
    at,
    sentAt: message.sentAt,
    storedAt: now,
    platformId: message.platformId,
    sequence: message.sequence ?? null,
    fingerprint,
    speaker,
    name: recalled ? "" : message.speaker.name,
    own: 0,
    segments: recalled || command ? "[]" : JSON.stringify([...quote, ...message.segments]),
    quotes: message.quotes && quote.length === 0 ? (quoted?.id ?? 0) : null,
    state,
    addressed: command ? "command" : addressed,
    bubble: null,
    digest: recalled || command ? "skipped" : isHeeded ? "new" : "unheeded",
    trace: message.trace ?? null,
    ...message.window,
  });

  if (state === "command" && command) await obey(tx, conversation, command, isFresh);
  else if (state === "pending") await owe(tx, conversation, id, message);
  else if (state === "context" && isFresh && !fromSelf && !message.fromHistory)
    await overhear(tx, conversation, message);
  if ((state === "pending" || state === "context") && isFresh && !fromSelf)
    await noteAttachments(tx, conversation, message, { id, shift: quote.length, isPending: state === "pending" });
  if (message.window && isOwners(settings, conversation)) await requestAlerts(tx);
  await requestIndexing(tx);
  tx.log("debug", { conversation: conversation.id, message: id, state }, "Accepted");
  return { status: state, conversation: conversation.id, message: id };
}

/** A run of gifts from one giver is owed one word of thanks. */
async function isThanked(tx: Tx, { id }: Conversation, { segments, speaker }: Incoming): Promise<boolean> {
  if (!isMedia(segments[0], "gift")) return false;
  const pending = await pendingFrom(tx, { conversation: id, speaker: speaker.id });
  return pending.some((message) => isMedia(segmentsOf(message)[0], "gift") && (message.closesAt ?? FOREVER) > tx.now);
}

async function owe(
  tx: Tx,
  conversation: Conversation,
  id: number,
  { held, speaker, segments }: Incoming,
): Promise<void> {
  // Gifts come in bursts, so they wait as long as a burst may.
  const quietMs = isMedia(segments[0], "gift") ? tx.settings.turn.maxSettleMs : undefined;
  const heard = { lastAddressed: id, timers: 0, unanswered: 0 };
  if (conversation.kind === "private") await interruptTyping(tx, conversation);
  if (!held) await unhold(tx, conversation, [speaker.id]);
  if (!held) return extendBurst(tx, conversation, heard, quietMs);
  await updateConversation(tx, conversation, heard);
  await holdForHost(tx, conversation, [speaker.id]);
}

async function overhear(
  tx: Tx,
  conversation: ChatConversation,
  { held, segments, speaker: { id: speaker } }: Incoming,
): Promise<void> {
  // In a group, people often mention first and say the thing in their next message.
  const isAwaited =
    conversation.burstStartedAt !== null || agendaOf(conversation).wait?.recheckOn.includes("new_message");
  if (held || isMedia(segments[0], "gift")) return;
  if (isAwaited && (await hasPending(tx, { conversation: conversation.id, speaker })))
    await extendBurst(tx, conversation);
  else await noteChatter(tx, conversation, speaker);
}

async function whyAddressed(
  tx: Tx,
  conversation: Conversation,
  connector: ConnectorRow | undefined,
  { segments, speaker, isAddressed }: Incoming,
  at: number,
  quotesPersona: boolean,
): Promise<Addressed | null> {
  const { now } = tx;
  if (conversation.kind === "private") return "private";
  if (isAddressed) return "platform";
  // A label of one character would be in half of all messages.
  const labels = [conversation.selfName, connector?.accountName]
    .map((name) => name?.trim() ?? "")
    .filter((name) => name.length > 1);
  const { name, aliases } = characterIn(tx, conversation);
  const names = [name, ...aliases, ...labels];
  // Someone whose answer is being thought of can follow up already.
  const isThinking = conversation.turn !== null && now - conversation.quietAt < FOLLOW_UP_MS;
  const isBeingAnswered = isThinking && (await hasPending(tx, { conversation: conversation.id, speaker: speaker.id }));
  const answeredAt: number | undefined = isBeingAnswered ? now : JSON.parse(conversation.answered)[speaker.id];
  return addressedInGroup({ segments, at, quotesPersona, answeredAt }, connector?.account ?? null, names);
}

/** The store that was replaced may have answered it. A live one gets slack, as the platform's clock may be behind. */
function predatesRestore({ restoredAt }: Life, { sentAt, fromHistory }: Incoming): boolean {
  return sentAt + (fromHistory ? 0 : MINUTE) <= restoredAt;
}

function isWorthAnswering(
  tx: Tx,
  conversation: Conversation,
  connector: ConnectorRow | undefined,
  { sentAt, fromHistory, window }: Incoming,
): boolean {
  if (!window && limitsOf(conversation).needsWindow) return false;
  const firstConnected = Math.floor((connector?.firstConnectedAt ?? 0) / SECOND) * SECOND;
  if (sentAt >= firstConnected && tx.now - sentAt <= tx.settings.turn.maxAgeHours * HOUR) return true;
  if (!fromHistory && conversation.kind === "private") {
    const fields = { conversation: conversation.id, secondsOld: Math.round((tx.now - sentAt) / SECOND) };
    tx.log("info", fields, "A message is too old to answer. If it was just sent, set this computer's clock.");
  }
  return false;
}
