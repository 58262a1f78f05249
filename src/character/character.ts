import type { Conversation } from "../inbox/conversations.js";
import type { Tx } from "../store/transaction.js";

export interface SpeechPolicy {
  enabled: boolean;
  /** Between two voice messages in one conversation. */
  minIntervalSeconds: number;
  maxCharacters: number;
}

/** Who the persona is in one conversation, with every layer applied. It is data, and grants nothing. */
export interface Character {
  name: string;
  aliases: string[];
  instructions: string;
  /** The ids of a voice preset and of an avatar. */
  voice: string | null;
  avatar: string | null;
  speech: SpeechPolicy;
}

export type Cast = object;

/** It is asked for each message heard, so it must be cheap. */
export function characterIn({ settings }: Pick<Tx, "settings" | "now">, _conversation: Conversation): Character {
  const { name, aliases, instructions } = settings.persona;
  return {
    name,
    aliases,
    instructions,
    voice: null,
    avatar: null,
    speech: { enabled: false, minIntervalSeconds: 60, maxCharacters: 100 },
  };
}
