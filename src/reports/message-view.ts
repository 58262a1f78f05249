import type { Segment, SpeakerId } from "../base/segment.js";
import type { CodedText } from "../base/text.js";
import { findConnector } from "../chat/connectors.js";
import type { Conversation } from "../chat/conversations.js";
import { findMessage, type Message, messagesWithPlatformId, segmentsOf } from "../chat/messages.js";
import { currentTurn, type Turn } from "../chat/turns.js";
import { type Bubble, findBubble, readableOf, trailOf } from "../outbox/bubbles.js";
import { type DraftState, draftStateOf } from "../outbox/drafts.js";
import type { WaitReason } from "../store/work.js";
import { type Hold, holdOn } from "./holds.js";
import type { Moment } from "./reins.js";

/** A segment, and for a mention what its speaker is called here. */
export type NamedSegment = Segment & { name?: string };

/** Why no turn has settled a message. A reason to wait, `settling`, `deciding` and `failed` hold one that is still pending. */
export type Unsettled =
  WaitReason | "settling" | "deciding" | "failed" | "not_addressed" | "late" | "window_closed" | "not_owed";

/** A message, as the operator reads it. */
export interface ToldMessage extends Pick<Message, "id" | "at" | "speaker" | "name" | "state" | "addressed"> {
  isOwn: boolean;
  isWithheld: boolean;
  segments: NamedSegment[];
  /** Without segments if what it quotes is gone. */
  quoted: { name: string; segments: NamedSegment[] } | null;
  /** The turn that settled it or said it. */
  turn: number | null;
  unsettled: Unsettled | null;
  /** Says more than `unsettled` does, of one that is pending. */
  hold: Hold | null;
  /** Why it was not owed an answer, if that was the operator's doing. */
  keptOutBy: Message["keptOutBy"];
}

/** A bubble, with the last thing that is known of it. */
export interface ToldBubble extends Pick<Bubble, "id" | "state" | "text" | "turn"> {
  why: CodedText | null;
  /** The draft that it is or was part of. */
  draft: { id: number; state: DraftState } | null;
}

export function viewBubble(moment: Moment, bubble: Bubble): ToldBubble {
  const { id, state, turn } = bubble;
  const draftState = draftStateOf(moment, bubble);
  const draft = draftState && { id: bubble.draft ?? id, state: draftState };
  return { id, state, text: readableOf(bubble), turn, why: trailOf(bubble).at(-1)?.why ?? null, draft };
}

interface Circumstances {
  turn: Turn | undefined;
  waitingFor: WaitReason | null;
}

function whyUnsettled(message: Message, { turn, waitingFor }: Circumstances): Unsettled | null {
  const { id, own, event, state, addressed, closesAt, late } = message;
  if (own || event || (state !== "pending" && state !== "context")) return null;
  if (late) return "late";
  if (state === "context") return !addressed ? "not_addressed" : closesAt === null ? "not_owed" : "window_closed";
  const isInTurn = turn !== undefined && id <= turn.through;
  if (isInTurn && turn.state === "failed") return "failed";
  return waitingFor ?? (isInTurn ? "deciding" : "settling");
}

/** Returns a function that retells this conversation's messages as things now stand. */
export async function messageViewer(
  session: Moment,
  conversation: Conversation,
  personaName: string,
): Promise<(message: Message) => Promise<ToldMessage>> {
  const { db } = session;
  const self = (await findConnector(session, conversation.connector))?.account;
  const work = await db
    .selectFrom("work")
    .select("waitingFor")
    .where((eb) => eb.and({ kind: "decide", key: conversation.id }))
    .executeTakeFirst();
  const circumstances = { turn: await currentTurn(session, conversation), waitingFor: work?.waitingFor ?? null };

  async function nameOf(speaker: SpeakerId): Promise<string | undefined> {
    if (speaker === self) return personaName;
    const names = db
      .selectFrom("names")
      .select("name")
      .where((eb) => eb.and({ speaker, conversation: conversation.id }));
    return (await names.orderBy("lastAt", "desc").limit(1).executeTakeFirst())?.name;
  }

  async function named(message: Message): Promise<NamedSegment[]> {
    const all: NamedSegment[] = [];
    for (const segment of message.state === "recalled" ? [] : segmentsOf(message))
      all.push(
        segment.kind === "mention" ? { ...segment, name: (await nameOf(segment.speaker)) ?? segment.name } : segment,
      );
    return all;
  }

  /** The persona's own quotes are kept on its bubbles, by platform id. */
  async function quotedBy({ quotes, state }: Message, bubble: Bubble | undefined): Promise<ToldMessage["quoted"]> {
    const platformId = bubble?.quotes;
    if (state === "recalled" || (quotes === null && !platformId)) return null;
    const twins = platformId
      ? await messagesWithPlatformId(session, { conversation: conversation.id, platformId })
      : [];
    const quoted = await findMessage(session, quotes ?? twins[0]?.id ?? 0);
    return { name: quoted?.name ?? "", segments: quoted ? await named(quoted) : [] };
  }

  return async (message) => {
    const { id, at, speaker, name, state, addressed, own, withheld } = message;
    const bubble = message.bubble === null ? undefined : await findBubble(session, message.bubble);
    const unsettled = whyUnsettled(message, circumstances);
    const holder = state === "pending" && id <= (circumstances.turn?.through ?? 0) ? conversation.turn : null;
    return {
      id,
      at,
      speaker,
      name,
      state,
      addressed,
      unsettled,
      hold: state === "pending" && unsettled !== "failed" ? await holdOn(session, conversation, speaker) : null,
      keptOutBy: message.keptOutBy,
      isOwn: own === 1,
      isWithheld: withheld === 1,
      segments: await named(message),
      quoted: await quotedBy(message, bubble),
      turn: holder ?? bubble?.turn ?? message.turn,
    };
  };
}
