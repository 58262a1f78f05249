import type { Media } from "../senses/port.js";
import type { Transactions } from "../store/transaction.js";

export type Voices = object;
export type SpeechSettings = object;

export interface Utterance {
  conversation: string;
  text: string;
  /** The id of a voice preset. */
  voice: string;
  emotion?: string;
}

export type Speak = (
  transactions: Pick<Transactions, "run" | "insist">,
  voices: Voices,
  utterance: Utterance,
  signal: AbortSignal,
) => Promise<Media | null>;
