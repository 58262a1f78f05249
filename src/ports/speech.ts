import type { Endpoint, Failure } from "./model.js";
import type { Media } from "./senses.js";

/** `audio` is a WAV file that is not silent. */
export type Synthesis = { status: number | null } & ({ audio: Media } | { failure: Failure });

/** One voice preset on its engine. */
export interface Voice {
  /** Against the caps, a character counts as an input token. */
  endpoint: Endpoint;
  /** The longest that `say` takes, with any wait for the engine. */
  timeoutMs: number;
  /** Asks once and never rejects. An emotion that the preset lacks gets its usual voice. */
  say(text: string, emotion: string | undefined, signal: AbortSignal): Promise<Synthesis>;
}

export interface Voices {
  /** By id. */
  presets: ReadonlyMap<string, Voice>;
}

export interface Utterance {
  conversation: string;
  text: string;
  /** The id of a voice preset. */
  voice: string;
  emotion?: string;
}
