import { HOUR } from "../../base/clock.js";
import { isMedia, type Segment } from "../../base/segment.js";
import type { Conversation } from "../../chat/conversations.js";
import { getLife } from "../../chat/life.js";
import { findMessage, segmentsOf } from "../../chat/messages.js";
import { answersOf, type Bubble } from "../../outbox/bubbles.js";
import { statement } from "../../store/statement.js";
import type { Session } from "../../store/store.js";
import type { Avatar } from "./avatar.js";
import type { Priority, Rest } from "./show.js";

/** Those that exist so far. Nothing reaches the stage but from one of these. */
export async function stagedConversations({ db }: Session, stage: StageSettings): Promise<Conversation[]> {
  const rows = await db.selectFrom("conversations").selectAll().where("id", "in", stage.conversations).execute();
  return rows.filter((conversation) => isStaged(stage, conversation));
}

const delivered = statement((db, args: { conversation: string; madeSince: number; since: number }) =>
  db
    .selectFrom("bubbles")
    .selectAll()
    .where("conversation", "=", args.conversation)
    .where("createdAt", ">=", args.madeSince)
    .where("submittedAt", ">=", args.since)
    .where("state", "=", "delivered")
    .where("kind", "!=", "notice")
    .where("text", "!=", "")
    .orderBy("createdAt")
    .orderBy("id"),
);

/** The persona's own words that have gone out since a time, but for any that had waited an hour by then. */
export function saidSince(session: Session, { id }: Conversation, since: number): Promise<Bubble[]> {
  return delivered(session, { conversation: id, madeSince: since - HOUR, since });
}

export function isPaidFor(segments: readonly Segment[]): boolean {
  return segments.some((segment) => isMedia(segment, "paid") || isMedia(segment, "gift"));
}

export async function priorityOf(session: Session, bubble: Bubble): Promise<Priority> {
  for (const answered of answersOf(bubble)) {
    const message = await findMessage(session, answered.message);
    if (message && isPaidFor(segmentsOf(message))) return "paid";
  }
  return bubble.kind === "reply" ? "reply" : "aside";
}

/** Only a turn in a staged conversation shows as thinking, so the figure gives away no private chat. */
export async function restingState(session: Session, staged: readonly Conversation[]): Promise<Rest["state"]> {
  if ((await getLife(session)).sleptAt !== null) return "asleep";
  const ids = staged.flatMap(({ turn }) => turn ?? []);
  if (ids.length === 0) return "idle";
  const turns = await session.db.selectFrom("turns").select("state").where("id", "in", ids).execute();
  return turns.some(({ state }) => state === "calling" || state === "asked") ? "thinking" : "idle";
}

/** Whatever the settings list, a private chat is never staged. */
export function isStaged(stage: StageSettings, { id, kind }: Pick<Conversation, "id" | "kind">): boolean {
  return PUBLIC_KINDS.includes(kind) && stage.conversations.includes(id);
}

declare module "../../ports/settings.js" {
  interface Settings {
    stage?: StageSettings;
  }
}

export interface StageSettings {
  conversations: readonly string[];
  /** By id. */
  avatars: Readonly<Record<string, Avatar>>;
}

export const PUBLIC_KINDS: readonly Conversation["kind"][] = ["live", "group", "comments"];
