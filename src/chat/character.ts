import type { Character, Layer } from "../ports/character.js";
import type { Settings } from "../ports/settings.js";
import type { Conversation } from "./conversations.js";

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
  for (const { values } of layersIn(moment, place)) {
    const notes = [character.notes, values.notes].filter(Boolean).join("\n");
    character = { ...character, ...values, speech: { ...character.speech, ...values.speech }, ...(notes && { notes }) };
  }
  return character;
}
