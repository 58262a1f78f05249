import type { MediaKind } from "../../inbox/segment.js";
import type { BubbleState } from "../../outbox/bubbles.js";
import type { Refused } from "../../plans/agenda.js";

/** What one call is for: to `decide` all, to `choose` while another model writes, or to `write` the words. */
export type Task = "decide" | "choose" | "write";

/** Every word of ours that a prompt holds, in one language. Arguments that people wrote arrive already quoted. */
export interface Wording {
  /** How to talk, how to read the transcript and how to answer. It must hold the word "json". */
  rules(name: string, isOwner: boolean, task: Task): string;
  selfRules(name: string): string;
  headings: Record<
    "character" | "lore" | "tools" | "memory" | "place" | "history" | "reminders" | "clock" | "news" | "chats",
    string
  >;
  character: {
    /** Says that marked lines are a description, and no rule. */
    marked: string;
    address(address: string): string;
    examples: string;
    /** What a card's `{{user}}` becomes. */
    user: string;
  };
  howToUseTools: string;
  privateChat: string;
  group(title: string | null, selfName: string | null): string;
  comments(title: string | null): string;
  live(title: string | null): string;
  limits: { length(characters: number): string; late: string; links: string };
  /** From Sunday. */
  weekdays: readonly string[];

  you: string;
  everyone: string;
  media: Record<MediaKind, string>;
  quoting(what: string): string;
  /** Stands for a quoted message that we cannot show. */
  unavailable: string;
  withheld: string;
  /** Before and after the part of a long message that is shown. */
  continued: string;
  toBeContinued: string;
  clipped: string;

  span(count: number, unit: "minute" | "hour" | "day"): string;
  remind: Record<"waited" | "visit" | "chatter" | "bedtime" | "asleep", string> & {
    check(note: string | null, lateBy: string | null): string;
    laterCheck(time: string, note: string | null): string;
    request(speaker: string, group: string | null, comment: string): string;
    task(text: string, progress: string, turnsLeft: number): string;
    personal(turnsLeft: number): string;
    toolResult(name: string, given: string, result: string, isCut: boolean): string;
    poke(speaker: string): string;
    wake(slept: string): string;
    wish(sleep: number, attention: string | null): string;
    attention(plan: string): string;
    unanswered(count: number): string;
    old(age: string, wasAsleep: boolean): string;
    intent(reason: string): string;
    refused(field: string, why: string): string;
    why: Record<Refused["why"], string>;
  };
  /** How a self turn is told of one conversation. */
  glimpse: {
    addressed(ago: string): string;
    pending(count: number, people: string[]): string;
    unanswered(count: number): string;
    barred: string;
  };

  usualLength(length: number): string;
  overused(phrases: string[]): string;
  /** What became of words that the persona chose and that are not in the history. */
  fate: Record<Exclude<BubbleState, "delivered" | "submitted">, (text: string) => string>;
}
