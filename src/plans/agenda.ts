import { FOREVER, HOUR, MINUTE } from "../clock.js";
import { type Conversation, requestJob, updateConversation } from "../inbox/conversations.js";
import type { SpeakerId } from "../inbox/segment.js";
import type { Attention } from "../life/attention.js";
import type { Settings } from "../settings.js";
import type { Tx } from "../store/transaction.js";
import type { Rally } from "../turn/rally.js";

export const SIGNALS = ["new_message", "environment_change", "explicit_wake"] as const;
export type Signal = (typeof SIGNALS)[number];

/** What each kind of trigger carries. A feature adds its own with `declare module`. */
export interface Triggers {
  check: { note: string | null };
  /** A `wait` has run its time. */
  waited: object;
  visit: object;
  chatter: object;
  bedtime: object;
  poke: { speaker: SpeakerId; name?: string };
  wake: { sleptAt: number; byTimer: boolean };
  /** What visitors' turns asked for. It holds no text, so nothing that a stranger wrote reaches a self turn. */
  wish: { sleep: number; attention: Attention | null };
}

/** A reason for a turn, other than a pending message. It is due at `at`, and moves to the turn that takes it. */
export type Cue = { [Kind in keyof Triggers]: { kind: Kind; at: number } & Triggers[Kind] }[keyof Triggers];

/** Holds the pending messages of these speakers. */
export interface Wait {
  until: number;
  recheckOn: Signal[];
  speakers: SpeakerId[];
}

/** Part of a decision that was not carried out. It repeats none of the model's words. */
export interface Refused {
  field: string;
  why: "bad_time" | "malformed" | "unknown_conversation" | "not_allowed" | "too_soon" | "repeated";
}

/** A search that each turn repeats until it is cleared. */
export interface Retrieve {
  text: string;
  asOf?: number;
  past?: boolean;
}

/** What lies ahead in one conversation. Absent fields take no room in the store. */
export interface Agenda {
  /** At most one of each kind. */
  cues?: Cue[];
  wait?: Wait;
  /** Speakers whose pending messages a host is dealing with. */
  held?: Omit<Wait, "recheckOn">;
  retrieve?: Retrieve;
  /** Records that it has chosen to be shown: `focus` until another takes its place, `revisit` once. */
  inMind?: { focus?: number; revisit?: number };
  /** For the next turn to be told. */
  refused?: Refused[];
  /** When chatter or a poke opened a turn, within the last hour. */
  unaskedAt?: number[];
  /** When a live room called the model, within the last hour. */
  calledAt?: number[];
  /** Replies in a row that did not get through, and until when turns pause for that. */
  unsent?: { count: number; until: number };
  rallies?: Record<SpeakerId, Rally>;
}

export function agendaOf({ agenda }: Pick<Conversation, "agenda">): Agenda {
  return JSON.parse(agenda);
}

export function updateAgenda(tx: Tx, conversation: Conversation, changes: Agenda): Promise<void> {
  const entries = Object.entries({ ...agendaOf(conversation), ...changes });
  const agenda = JSON.stringify(
    Object.fromEntries(entries.filter(([, value]) => value && Object.keys(value).length > 0)),
  );
  return updateConversation(tx, conversation, { agenda });
}

export function cueOf<Kind extends Cue["kind"]>(
  cues: readonly Cue[] | undefined,
  kind: Kind,
): (Cue & { kind: Kind }) | undefined {
  return cues?.find((cue): cue is Cue & { kind: Kind } => cue.kind === kind);
}

/** `cues` without those of a kind that `others` has. */
export function without(cues: readonly Cue[] | undefined, others: readonly Pick<Cue, "kind">[]): Cue[] {
  return (cues ?? []).filter(({ kind }) => !others.some((other) => other.kind === kind));
}

/** Replaces the cue of its kind, and has the conversation looked at when it is due. */
export async function addCue(tx: Tx, conversation: Conversation, cue: Cue): Promise<void> {
  await updateAgenda(tx, conversation, { cues: [...without(agendaOf(conversation).cues, [cue]), cue] });
  await requestJob(tx, "decide", conversation, cue.at);
}

const LAPSES_MS: Partial<Record<Cue["kind"], number>> = {
  chatter: 2 * MINUTE,
  poke: 2 * MINUTE,
  bedtime: 4 * HOUR,
  wake: 4 * HOUR,
  wish: 4 * HOUR,
};

/** Some triggers lapse, if something holds them up until the moment has passed. The persona's own timers never do. */
export function hasLapsed({ kind, at }: Cue, now: number, { turn }: Settings): boolean {
  return now > at + (kind === "visit" ? turn.maxAgeHours * HOUR : (LAPSES_MS[kind] ?? FOREVER));
}

export function isTimer(cue: Cue): boolean {
  return cue.kind === "check" || cue.kind === "waited" || (cue.kind === "wake" && cue.byTimer);
}

/** Keeps messages pending, and out of any turn, while a host deals with them. The ceiling on waiting still holds. */
export async function holdForHost(tx: Tx, conversation: Conversation, speakers: SpeakerId[]): Promise<void> {
  const { held } = agendaOf(conversation);
  const until = held && held.until > tx.now ? held.until : tx.now + Math.round(tx.settings.turn.maxWaitHours * HOUR);
  await updateAgenda(tx, conversation, {
    held: { until, speakers: [...new Set([...(held?.speakers ?? []), ...speakers])] },
  });
  await requestJob(tx, "decide", conversation, until);
}

export async function unhold(tx: Tx, conversation: Conversation, speakers: readonly SpeakerId[]): Promise<void> {
  const { held } = agendaOf(conversation);
  const left = held?.speakers.filter((speaker) => !speakers.includes(speaker)) ?? [];
  if (held) await updateAgenda(tx, conversation, { held: left.length > 0 ? { ...held, speakers: left } : undefined });
}
