import { HOUR, SECOND } from "../clock.js";
import { type ConnectorRow, listConnectors } from "../connector/connectors.js";
import type { Incoming } from "../connector/port.js";
import { interruptTyping } from "../outbox/cancel.js";
import type { Tx } from "../store/transaction.js";
import { type Addressed, addressedInGroup } from "./addressing.js";
import { type Conversation, hears, openConversation, updateConversation } from "./conversations.js";
import { fingerprintOf, isDuplicate, placeOf } from "./duplicates.js";
import { hasPending, insertMessage, messagesWithPlatformId } from "./messages.js";
import { takeEarlyRecall } from "./recall.js";
import { extendBurst } from "./settling.js";

export type Acceptance =
  /** `pending`: a turn will deal with it. `context`: stored, and shown to turns that others open. */
  | { status: "pending" | "context" | "recalled"; conversation: string; message: number }
  /** `ignored`: its group is denied or its speaker blocked, and nothing was stored. */
  | { status: "duplicate" | "ignored" };

/** Stores a message, and in the same transaction the turn that it is owed. This is promise 1's first half. */
export async function accept(tx: Tx, connectorId: string, message: Incoming): Promise<Acceptance> {
  const { settings, now } = tx;
  const speaker = message.speaker.id;
  if (!hears(settings, connectorId, message.chat) || settings.blocked.includes(speaker)) return { status: "ignored" };

  const conversation = await openConversation(tx, connectorId, message.chat);
  const fingerprint = fingerprintOf(message.segments);
  if (await isDuplicate(tx, conversation.id, message, fingerprint)) return { status: "duplicate" };

  const at = placeOf(message, now);
  const [quoted] = message.quotes
    ? await messagesWithPlatformId(tx, { conversation: conversation.id, platformId: message.quotes })
    : [];
  const connectors = await listConnectors(tx);
  const connector = connectors.find(({ id }) => id === connectorId);
  // One persona on two accounts must not answer itself.
  const fromSelf = connectors.some(({ account }) => account === speaker);
  const addressed = fromSelf ? null : whyAddressed(tx, conversation, connector, message, at, quoted?.own === 1);
  const recalled = await takeEarlyRecall(tx, conversation.id, message);
  const state = recalled
    ? "recalled"
    : addressed && isFresh(tx, conversation, connector, message)
      ? "pending"
      : "context";

  const id = await insertMessage(tx, {
    conversation: conversation.id,
    at,
    sentAt: message.sentAt,
    storedAt: now,
    platformId: message.platformId,
    sequence: message.sequence ?? null,
    fingerprint,
    speaker,
    name: message.speaker.name,
    own: 0,
    segments: recalled ? "[]" : JSON.stringify(message.segments),
    quotes: message.quotes ? (quoted?.id ?? 0) : null,
    state,
    addressed,
    bubble: null,
  });
  if (message.chatTitle) await updateConversation(tx, conversation, { title: message.chatTitle });

  if (state === "pending") {
    if (conversation.kind === "private") await interruptTyping(tx, conversation);
    await extendBurst(tx, conversation, { lastAddressed: id });
  } else if (
    conversation.burstStartedAt !== null &&
    (await hasPending(tx, { conversation: conversation.id, speaker }))
  ) {
    // In a group, people often mention first and say the thing in their next message.
    await extendBurst(tx, conversation);
  }
  tx.log("debug", { conversation: conversation.id, message: id, state }, "Accepted");
  return { status: state, conversation: conversation.id, message: id };
}

function whyAddressed(
  { settings }: Tx,
  conversation: Conversation,
  connector: ConnectorRow | undefined,
  { segments, speaker }: Incoming,
  at: number,
  quotesPersona: boolean,
): Addressed | null {
  if (conversation.kind === "private") return "private";
  // A label of one character would be in half of all messages.
  const labels = [conversation.selfName, connector?.accountName]
    .map((name) => name?.trim() ?? "")
    .filter((name) => name.length > 1);
  const names = [settings.persona.name, ...settings.persona.aliases, ...labels];
  const answeredAt: number | undefined = JSON.parse(conversation.answered)[speaker.id];
  return addressedInGroup({ segments, at, quotesPersona, answeredAt }, connector?.account ?? null, names);
}

function isFresh(
  tx: Tx,
  conversation: Conversation,
  connector: ConnectorRow | undefined,
  { sentAt, fromHistory }: Incoming,
): boolean {
  const firstConnected = Math.floor((connector?.firstConnectedAt ?? 0) / SECOND) * SECOND;
  if (sentAt >= firstConnected && tx.now - sentAt <= tx.settings.turn.maxAgeHours * HOUR) return true;
  if (!fromHistory) {
    const fields = { conversation: conversation.id, secondsOld: Math.round((tx.now - sentAt) / SECOND) };
    tx.log("info", fields, "A message is too old to answer. If it was just sent, set this computer's clock.");
  }
  return false;
}
