// The transactions behind those methods of the runtime that are more than one call into the core.
import type { z } from "zod";
import type { Signal } from "../../src/chat/index.js";
import { conversationId, SELF, signalAll, signalWait } from "../../src/chat/index.js";
import { accept } from "../../src/inbox/index.js";
import { wakeExplicitly } from "../../src/life/index.js";
import type { Incoming } from "../../src/ports/index.js";
import type { Tx } from "../../src/store/index.js";
import { decideForHost, knownConversation, preview } from "./host/decide.js";
import { type Delivery, deliveryIdOf, getDelivery, settleDelivery, toDelivery } from "./host/deliveries.js";
import { fingerprintOf, once } from "./host/operations.js";
import { describePage } from "./host/pages.js";
import type { Decision, Receipt } from "./host/port.js";
import type { decideContextSchema } from "./inputs.js";
import type { Accepted, Composed, Decided } from "./results.js";

export async function acceptMessage(tx: Tx, message: Incoming): Promise<Accepted> {
  const result = await accept(tx, "host", message);
  const conversation = conversationId("host", message.chat);
  return { status: result.status, conversation, eventId: "message" in result ? result.message : null };
}

export function decideOnce(
  tx: Tx,
  answer: Decision,
  { controlId, conversation, operationId, executeReply }: z.output<typeof decideContextSchema>,
  maxTokens: number,
): Promise<Decided> {
  const target = controlId ? { turn: Number(controlId) } : { conversation: conversation ?? SELF };
  const id = operationId ? `id ${operationId}` : controlId && `control ${controlId} ${fingerprintOf(answer)}`;
  return once(tx, id, async () => {
    const { turn, bubbles, refused } = await decideForHost(tx, { answer, target, executeReply, maxTokens });
    return {
      decisionId: String(turn.id),
      deliveryIds: bubbles.map(deliveryIdOf),
      refused: refused as Decided["refused"],
    };
  });
}

export async function composeFrozen(tx: Tx, id: string, maxTokens: number): Promise<Composed> {
  const conversation = await knownConversation(tx, id);
  const { prompt, shown } = await preview(tx, conversation, maxTokens);
  const composed: Composed = {
    ...(await describePage(tx, conversation.id, shown)),
    messages: prompt.messages,
    tokens: prompt.tokens,
    tokenAccounting: "utf8_bytes_estimate",
  };
  return JSON.parse(JSON.stringify(composed), (_, value) => Object.freeze(value));
}

export async function sendSignal(tx: Tx, type: Signal, conversation: string | undefined): Promise<void> {
  if (conversation) await signalWait(tx, await knownConversation(tx, conversation), type);
  else await (type === "explicit_wake" ? wakeExplicitly(tx) : signalAll(tx, type));
}

export async function takeReceipt(tx: Tx, id: string, receipt: Receipt): Promise<Delivery> {
  const provesNothing = receipt.status === "submitted" || receipt.status === "unknown";
  const receiptId = receipt.status === "delivered" ? receipt.receiptId : null;
  return toDelivery(tx, await (provesNothing ? getDelivery(tx, id) : settleDelivery(tx, id, receiptId)));
}
