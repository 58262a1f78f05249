import type { Conversation } from "../inbox/conversations.js";
import type { Settings } from "../settings.js";
import type { Background } from "./definition.js";

export interface SpeechPolicy {
  enabled: boolean;
  /** Between two voice messages in one conversation. */
  minIntervalSeconds: number;
  maxCharacters: number;
}

/** Who the persona is in one conversation, with every layer applied. It is data, and grants nothing. */
export interface Character {
  /** That of its definition. Null for the one that the `persona` section describes. */
  id: string | null;
  name: string;
  aliases: string[];
  /** What it calls people. */
  address: string | null;
  instructions: string;
  background: Background | null;
  /** The ids of a voice preset and of an avatar. */
  voice: string | null;
  avatar: string | null;
  speech: SpeechPolicy;
}

export interface Layer {
  /** Where it was written, for the operator. */
  source: string;
  /** A connector's id or a conversation's. Without one, it holds everywhere. */
  where?: string;
  until?: number;
  values: Partial<Omit<Character, "speech">> & { speech?: Partial<SpeechPolicy> };
}

/** The layers over the `persona` section's name and instructions, lowest first. */
export type Cast = readonly Layer[];

export interface Moment {
  settings: Pick<Settings, "persona" | "cast">;
  now: number;
}

/** Null is nowhere in particular, where only what holds everywhere applies. */
export type Place = Pick<Conversation, "id" | "connector"> | null;

export function layersIn({ settings, now }: Moment, place: Place): Layer[] {
  return (settings.cast ?? []).filter(
    ({ where, until }) =>
      (where === undefined || where === place?.connector || where === place?.id) &&
      (until === undefined || now < until),
  );
}

/** It is asked for each message heard, so it must be cheap. */
export function characterIn(moment: Moment, place: Place): Character {
  const { name, aliases, instructions } = moment.settings.persona;
  let character: Character = {
    id: null,
    name,
    aliases,
    address: null,
    instructions,
    background: null,
    voice: null,
    avatar: null,
    speech: { enabled: false, minIntervalSeconds: 60, maxCharacters: 100 },
  };
  for (const { values } of layersIn(moment, place))
    character = { ...character, ...values, speech: { ...character.speech, ...values.speech } };
  return character;
}
