import type { MediaKind } from "../../inbox/segment.js";
import type { BubbleState } from "../../outbox/bubbles.js";

/** Every word of ours that a prompt holds, in one language. Arguments that people wrote arrive already quoted. */
export interface Wording {
  /** How to talk, how to read the transcript and how to answer. It must hold the word "json". */
  rules(name: string): string;
  headings: Record<"character" | "place" | "history" | "reminders" | "clock" | "news", string>;
  privateChat: string;
  group(title: string | null, selfName: string | null): string;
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

  usualLength(length: number): string;
  overused(phrases: string[]): string;
  /** What became of words that the persona chose and that are not in the history. */
  fate: Record<Exclude<BubbleState, "delivered" | "submitted">, (text: string) => string>;
}
