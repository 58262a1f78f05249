import { SECOND } from "../clock.js";
import { type ConnectorRow, findConnector, isOnline, updateConnector } from "../connector/connectors.js";
import type { Chat, Connector, Outgoing, SendOutcome } from "../connector/port.js";
import {
  type ChatConversation,
  type Conversation,
  getChat,
  hears,
  updateConversation,
} from "../inbox/conversations.js";
import type { SpeakerId } from "../inbox/segment.js";
import { getLife } from "../life/life.js";
import { barredUntil } from "../life/proactive.js";
import type { Voices } from "../speech/port.js";
import { speak } from "../speech/speak.js";
import type { Transactions, Tx } from "../store/transaction.js";
import { claim, finish, type Next, renew } from "../work/rows.js";
import type { Job } from "../work/scheduler.js";
import { answersOf, type Bubble, findBubble, move, openBubbles, pendingBubbles, updateBubble } from "./bubbles.js";
import { cancelRest, expire } from "./cancel.js";
import { freshMs, noteAnswered } from "./enqueue.js";
import { keepSpeech, prepare, type ToRecord } from "./media.js";
import { outgoingOf } from "./proof.js";
import { acceptLateOutcome, deliver, reconcile } from "./receipts.js";
import { expireRecordings, keepsForStage } from "./recordings.js";

/** Media that a platform will not take must not cost the words that it carries, or those behind it. */
const MEDIA_TRIES = 3;

export interface SendPorts {
  transactions: Transactions;
  connector: Connector;
  voices?: Voices;
  random(): number;
}

/** The outbox job: sends the next bubble of one conversation. `submitted` is durable before a byte is written. */
export function sendJob(ports: SendPorts): Job {
  const { transactions, connector } = ports;
  return async (key, signal) => {
    const step = await transactions.run((tx) => submit(tx, key, ports));
    if (!step) return;
    if ("typingIn" in step) {
      connector.typing?.(step.typingIn);
      return;
    }
    if ("utterance" in step) {
      const audio = await speak(transactions, step.voices, step.utterance, signal);
      await transactions.insist((tx) => keepSpeech(tx, key, step.bubble, audio), signal);
      return;
    }
    const outcome = await connector.send(step);
    await transactions.insist((tx) => recordOutcome(tx, key, step.bubble, outcome), signal);
  };
}

async function submit(tx: Tx, key: string, ports: SendPorts): Promise<Outgoing | ToRecord | { typingIn: Chat } | null> {
  if (!(await claim(tx, "outbox", key))) return null;
  const conversation = await getChat(tx, key);
  const chat = { kind: conversation.kind, peer: conversation.peer };
  const bubble = await nextBubble(tx, conversation);
  if (!bubble) {
    await finish(tx, "outbox", key, { at: await expireRecordings(tx, key) });
    return null;
  }
  const connector = await findConnector(tx, conversation.connector);
  const hold = holdOn(tx, conversation, connector, bubble);
  if (hold) {
    await finish(tx, "outbox", key, hold);
    return hold.waitingFor || bubble.readyAt <= tx.now || bubble.tries > 0 ? null : { typingIn: chat };
  }

  const prepared = await prepare(tx, conversation, bubble, ports.voices);
  if (!prepared) await finish(tx, "outbox", key, { at: tx.now });
  if (!prepared || "utterance" in prepared) return prepared;

  const slotAt = ports.connector.takeSlot?.(chat) ?? null;
  if (slotAt !== null) {
    await finish(tx, "outbox", key, { at: Math.min(Math.ceil(slotAt), bubble.deadline) });
    return null;
  }

  await move(tx, bubble, "submitted", "handed to the connector", {
    submittedAt: tx.now,
    tries: bubble.tries + 1,
    // However long it might have waited its turn, it is not pressed on a platform that turns it away.
    deadline: Math.min(bubble.deadline, tx.now + freshMs(tx.settings)),
  });
  if (tx.settings.pacing) {
    const spacing = Math.round(tx.settings.outbox.spacingMs * (1 + ports.random() / 2));
    await updateConnector(tx, conversation.connector, { nextSendAt: tx.now + spacing });
  }
  const mentions: SpeakerId[] = JSON.parse(bubble.mentions);
  await noteAnswered(tx, conversation, [...answersOf(bubble).map(({ speaker }) => speaker), ...mentions]);
  if (bubble.kind === "proactive" && bubble.part === 0 && bubble.tries === 1) {
    await updateConversation(tx, conversation, { unanswered: conversation.unanswered + 1 });
  }
  return { ...(await outgoingOf(tx, chat, bubble)), ...prepared };
}

/** Clears the way: what an earlier lease left in flight is in doubt, and what is stale is not sent. */
async function nextBubble(tx: Tx, conversation: ChatConversation): Promise<Bubble | undefined> {
  for (;;) {
    const open = await openBubbles(tx, { conversation: conversation.id });
    const bubble = open.find(({ state }) => state === "pending" || state === "submitted");
    if (!bubble) return undefined;
    if (bubble.state === "submitted") {
      await move(tx, bubble, "unknown", "the process stopped before it had stored the platform's answer");
      await reconcile(tx, conversation);
    } else if (bubble.text === "") {
      await move(tx, bubble, "cancelled", "it was forgotten", { open: 0 });
    } else if (!hears(tx.settings, conversation.connector, conversation)) {
      await cancelRest(tx, bubble, "its group is no longer allowed");
    } else if (bubble.kind === "proactive" && barredUntil(tx, await getLife(tx), conversation) > 0) {
      await cancelRest(tx, bubble, "the persona may not write first now");
    } else if (bubble.deadline <= tx.now) {
      await expire(tx, conversation, bubble);
    } else {
      return bubble;
    }
  }
}

function holdOn(
  { now, holder, settings }: Tx,
  conversation: Conversation,
  connector: ConnectorRow | undefined,
  bubble: Bubble,
): Next | null {
  const { deadline } = bubble;
  if (!isOnline(connector, now) || connector.holder !== holder) return { at: deadline, waitingFor: "offline" };
  if (conversation.silencedUntil > now)
    return { at: Math.min(conversation.silencedUntil, deadline), waitingFor: "silenced" };
  const at = Math.max(bubble.readyAt, settings.pacing ? connector.nextSendAt : 0);
  return at > now ? { at: Math.min(at, deadline) } : null;
}

async function recordOutcome(tx: Tx, key: string, id: number, outcome: SendOutcome): Promise<void> {
  // A receipt is true whoever holds the lease, but nothing else may be acted on without it.
  if (!(await renew(tx, "outbox", key))) return acceptLateOutcome(tx, id, outcome);
  const conversation = await getChat(tx, key);
  const bubble = await findBubble(tx, id);
  if (bubble?.state === "submitted") await applyOutcome(tx, conversation, bubble, outcome);
  await reconcile(tx, conversation);

  const [next] = await pendingBubbles(tx, key);
  // After a hold, a reply's bubbles are all overdue, and must still not arrive in one lump.
  if (next && next.id !== id && next.part > 0 && next.typingMs > 0)
    await updateBubble(tx, next.id, { readyAt: tx.now + next.typingMs });
  await finish(tx, "outbox", key, { at: next || keepsForStage(tx, key) ? tx.now : null });
}

async function applyOutcome(tx: Tx, conversation: Conversation, bubble: Bubble, outcome: SendOutcome): Promise<void> {
  const isTurnedAway = outcome.kind === "refused" || (outcome.kind === "not_sent" && bubble.tries >= MEDIA_TRIES);
  if (isTurnedAway && bubble.voice)
    return move(tx, bubble, "pending", `it goes as text: ${outcome.reason}`, { voice: 0 });
  if (isTurnedAway && bubble.sticker !== null) return move(tx, bubble, "failed", outcome.reason);
  switch (outcome.kind) {
    case "sent":
      return deliver(
        tx,
        conversation,
        bubble,
        outcome.platformId,
        ["the platform's answer", outcome.caveat].filter(Boolean).join("; "),
      );
    case "unknown":
      return move(tx, bubble, "unknown", outcome.reason);
    case "not_sent":
      return move(tx, bubble, "pending", outcome.reason, {
        readyAt: tx.now + Math.min(2 ** (bubble.tries - 1), 60) * SECOND,
      });
    case "refused":
      await move(tx, bubble, "failed", outcome.reason);
      return cancelRest(tx, bubble, "an earlier bubble of its reply was refused");
  }
}
