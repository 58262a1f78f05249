import { FOREVER, HOUR, MINUTE, SECOND } from "../base/clock.js";
import { isGift } from "../base/segment.js";
import { type Addressed, addressedInGroup, aimOf, FOLLOW_UP_MS } from "../chat/addressing.js";
import { characterIn } from "../chat/character.js";
import { type ConnectorRow, listConnectors } from "../chat/connectors.js";
import { type ChatConversation, type Conversation, limitsOf } from "../chat/conversations.js";
import { placeOf } from "../chat/duplicates.js";
import type { Life } from "../chat/life.js";
import { hasPending, type Message, pendingFrom, segmentsOf } from "../chat/messages.js";
import { keptOutUntil } from "../chat/reins.js";
import type { Incoming } from "../ports/connector.js";
import type { Tx } from "../store/transaction.js";
import { commandIn, type Order } from "./commands.js";
import { doubtClock, measureSkew } from "./skew.js";
import { takeEarlyWithdrawal } from "./withdraw.js";

/** What a new message is to the persona. */
export interface Triage {
  /** `pending`: a turn will deal with it. `context`: stored, and shown to turns that others open. */
  state: "pending" | "context" | "recalled" | "command";
  addressed: Addressed | null;
  command: Order | null;
  /** Its place in the conversation. */
  at: number;
  /** Someone else said it, lately enough for it to be acted on. */
  isFresh: boolean;
  /** It would be pending but for its age. */
  isLate: boolean;
}

type Quoted = Pick<Message, "own" | "speaker">;

export async function triage(
  tx: Tx,
  conversation: ChatConversation,
  life: Life,
  heard: Incoming,
  quoted: Quoted | undefined,
): Promise<Triage> {
  const connectors = await listConnectors(tx);
  const connector = connectors.find(({ id }) => id === conversation.connector);
  const skewMs = await measureSkew(tx, connector, heard);
  // History keeps the platform's time, which errs towards not answering.
  const message = heard.fromHistory ? heard : { ...heard, sentAt: heard.sentAt + skewMs };
  // One persona on two accounts must not answer itself.
  const fromSelf = connectors.some(({ account, leaseUntil }) => account === message.speaker.id && leaseUntil > tx.now);
  const isIgnored = fromSelf || message.isAutomatic === true;
  const addressed = isIgnored ? null : await whyAddressed(tx, conversation, connector, message, quoted);
  const isFresh =
    !isIgnored && isWorthAnswering(tx, conversation, connector, message) && !predatesRestore(tx, life, message);
  const isEarly = !heard.fromHistory && message.sentAt < (connector?.firstConnectedAt ?? 0);
  if (addressed && isEarly && !isLate(tx, connector, message)) await doubtClock(tx, conversation.connector, message);
  const command = isIgnored ? null : commandIn(tx, conversation, message, connector?.account);
  const as = (state: Triage["state"]): Triage => ({
    state,
    // An open command has limits of its own, so it must not be counted with the others.
    addressed: command ? ("hear" in command.command ? null : "command") : addressed,
    command,
    at: placeOf(message, tx.now),
    isFresh,
    isLate:
      state === "context" &&
      addressed !== null &&
      isLate(tx, connector, message) &&
      !predatesRestore(tx, life, message),
  });

  if (await takeEarlyWithdrawal(tx, conversation.id, message)) return as("recalled");
  if (command) return as("command");
  const isKeptOut = placeOf(message, tx.now) < keptOutUntil(conversation);
  return as(
    addressed && isFresh && !isKeptOut && !(await isThanked(tx, conversation, message)) ? "pending" : "context",
  );
}

/** A run of gifts from one giver is owed one word of thanks. */
async function isThanked(tx: Tx, { id }: Conversation, { segments, speaker }: Incoming): Promise<boolean> {
  if (!isGift(segments)) return false;
  const pending = await pendingFrom(tx, { conversation: id, speaker: speaker.id });
  return pending.some((message) => isGift(segmentsOf(message)) && (message.closesAt ?? FOREVER) > tx.now);
}

async function whyAddressed(
  tx: Tx,
  conversation: Conversation,
  connector: ConnectorRow | undefined,
  message: Incoming,
  quoted: Quoted | undefined,
): Promise<Addressed | null> {
  const { now } = tx;
  const { segments, speaker, isAddressed } = message;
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
  const to = aimOf(segments, speaker.id, message.quotes ? (quoted?.speaker ?? "") : null);
  return addressedInGroup(
    { segments, at: placeOf(message, now), quotesPersona: quoted?.own === 1, to, answeredAt },
    connector?.account ?? null,
    names,
  );
}

/** The store that was replaced may have answered it. A live one gets slack, as the platform's clock may be behind. */
function predatesRestore({ now }: Tx, { restoredAt }: Life, { sentAt, fromHistory }: Incoming): boolean {
  return fromHistory ? sentAt <= restoredAt : sentAt + MINUTE <= Math.min(restoredAt, now); // ours may have gone back
}

/** History from before the first connection was never the persona's to answer, and so is not late. */
function isLate(
  { now, settings }: Tx,
  connector: ConnectorRow | undefined,
  { sentAt, fromHistory }: Incoming,
): boolean {
  return (
    now - sentAt > settings.turn.maxAgeHours * HOUR && (!fromHistory || sentAt >= (connector?.firstConnectedAt ?? 0))
  );
}

function isWorthAnswering(
  tx: Tx,
  conversation: Conversation,
  connector: ConnectorRow | undefined,
  { sentAt, window }: Incoming,
): boolean {
  if (!window && limitsOf(conversation).needsWindow) return false;
  const firstConnected = Math.floor((connector?.firstConnectedAt ?? 0) / SECOND) * SECOND;
  return sentAt >= firstConnected && tx.now - sentAt <= tx.settings.turn.maxAgeHours * HOUR;
}
