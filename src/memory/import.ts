import { listConnectors } from "../connector/connectors.js";
import type { Chat, Incoming } from "../connector/port.js";
import { type ChatConversation, conversationId, openConversation, updateConversation } from "../inbox/conversations.js";
import { fingerprintOf, isDuplicate } from "../inbox/duplicates.js";
import { insertMessageBlind } from "../inbox/messages.js";
import type { Tx } from "../store/transaction.js";
import { indexMessages } from "./indexing.js";
import { isForgotten } from "./tombstones.js";

export interface Imported {
  connector: string;
  chat: Chat;
  id: string;
  speaker: Incoming["speaker"];
  at: number;
  text: string;
}

export interface Tally {
  imported: number;
  /** Stored already, forgotten or blocked. */
  skipped: number;
}

/** Stores old messages as context, and opens no turn. They are consolidated only once the operator accepts the cost. */
export async function importMessages(tx: Tx, lines: readonly Imported[], isDryRun: boolean): Promise<Tally> {
  const accounts = (await listConnectors(tx)).map(({ account }) => account);
  const opened = new Map<string, ChatConversation>();
  const hasTombstones = (await tx.db.selectFrom("tombstones").select("at").limit(1).execute()).length > 0;
  let imported = 0;
  for (const { connector, chat, id: platformId, speaker, at: sentAt, text } of lines) {
    const id = conversationId(connector, chat);
    const message: Incoming = {
      chat,
      platformId,
      speaker,
      sentAt,
      segments: [{ kind: "text", text }],
      fromHistory: true,
    };
    const fingerprint = fingerprintOf(message.segments);
    const platform = speaker.id.slice(0, speaker.id.indexOf(":"));
    const peer = chat.kind === "private" ? `${platform}:${chat.peer}` : null;
    if (
      tx.settings.blocked.includes(speaker.id) ||
      (hasTombstones && (await isForgotten(tx, id, peer ?? speaker.id, message)))
    )
      continue;
    if (await isDuplicate(tx, id, message, fingerprint)) continue;
    imported++;
    if (isDryRun) continue;

    const conversation = opened.get(id) ?? (await openConversation(tx, connector, chat));
    opened.set(id, conversation);
    // A private chat has two sides, so whoever is not its peer is the persona.
    const isOwn = peer ? speaker.id !== peer : accounts.includes(speaker.id);
    if (peer)
      await updateConversation(tx, conversation, {
        speaker: conversation.speaker ?? peer,
        title: conversation.title ?? (isOwn ? null : speaker.name),
      });
    await insertMessageBlind(tx, {
      conversation: id,
      at: Math.min(sentAt, tx.now),
      sentAt,
      storedAt: tx.now,
      platformId,
      sequence: null,
      fingerprint,
      speaker: speaker.id,
      name: speaker.name,
      own: isOwn ? 1 : 0,
      segments: JSON.stringify(message.segments),
      quotes: null,
      state: "context",
      addressed: peer && !isOwn ? "private" : null,
      bubble: null,
      digest: "held",
      trace: null,
    });
  }
  if (!isDryRun) await indexMessages(tx, 2 * lines.length);
  return { imported, skipped: lines.length - imported };
}
