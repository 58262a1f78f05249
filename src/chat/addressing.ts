import { MINUTE, SECOND } from "../base/clock.js";
import { isEvent, isSticker, type Segment, type SpeakerId, textOf } from "../base/segment.js";

/** Why a message is for the persona. */
export type Addressed = "private" | "command" | "mention" | "quote" | "name" | "follow_up" | "platform";

export const FOLLOW_UP_MS = 2 * MINUTE;

export interface GroupMessage {
  segments: readonly Segment[];
  at: number;
  quotesPersona: boolean;
  /** As `aimOf` gives it. */
  to: readonly SpeakerId[];
  /** When the persona last answered this speaker here. */
  answeredAt: number | undefined;
}

export function addressedInGroup(
  message: GroupMessage,
  self: SpeakerId | null,
  names: readonly string[],
): Addressed | null {
  const { segments, at, answeredAt } = message;
  if (segments.some((segment) => segment.kind === "mention" && segment.speaker === self)) return "mention";
  if (message.quotesPersona) return "quote";
  const text = textOf(segments).toLowerCase();
  if (names.some((name) => says(text, name.toLowerCase()))) return "name";
  if (!isOpen(message)) return null;
  // The second of slack is for platforms that round times down.
  if (answeredAt !== undefined && at >= answeredAt - SECOND && at <= answeredAt + FOLLOW_UP_MS) return "follow_up";
  return null;
}

/** Whom a line mentions or quotes, besides its own writer. `quoted` is "" for a message that we lack. */
export function aimOf(segments: readonly Segment[], speaker: SpeakerId, quoted: SpeakerId | null): SpeakerId[] {
  const mentioned = segments.flatMap((segment) => (segment.kind === "mention" ? segment.speaker : []));
  return [...mentioned, ...(quoted === null ? [] : [quoted])].filter((id) => id !== speaker);
}

export function isBareSticker(segments: readonly Segment[]): boolean {
  return segments.every((segment) => isSticker(segment) || (segment.kind === "text" && segment.text.trim() === ""));
}

/** Whether a line that does not address the persona could still be for it. */
export function isOpen({ segments, to }: Pick<GroupMessage, "segments" | "to">): boolean {
  return to.length === 0 && !isBareSticker(segments) && !isEvent(segments);
}

const LATIN = /[\p{Script=Latin}\d]/u;

/** Chinese has no spaces, but "Ann" is not in "planned". */
export function says(text: string, name: string): boolean {
  const joins = (a = "", b = ""): boolean => LATIN.test(a) && LATIN.test(b);
  for (let at = text.indexOf(name); at >= 0; at = text.indexOf(name, at + 1)) {
    if (!joins(text[at - 1], name[0]) && !joins(name.at(-1), text[at + name.length])) return true;
  }
  return false;
}

/** The new value of `Conversation.answered`, without the speakers whose time to follow up is over. */
export function withAnswered(answered: string, speakers: readonly SpeakerId[], now: number): string {
  const recent = Object.entries<number>(JSON.parse(answered)).filter(([, at]) => now - at <= FOLLOW_UP_MS);
  return JSON.stringify(Object.fromEntries([...recent, ...speakers.map((speaker) => [speaker, now])]));
}
