import type { Character, SpeechPolicy } from "../character/character.js";
import { takes } from "../connector/connectors.js";
import type { Conversation } from "../inbox/conversations.js";
import type { Tx } from "../store/transaction.js";

const WORDING = {
  zh: {
    how: ({ maxCharacters, minIntervalSeconds }: SpeechPolicy): string =>
      `你可以发语音：把 say 里的一条写成 {"text": "…", "voice": true}。偶尔用，或在对方想听时用；只写念得出来的话，不带引用和 @。超过 ${maxCharacters} 字，或离上一条语音不到 ${minIntervalSeconds} 秒，会改发文字。`,
    emotions: (names: string[]): string => `语音可以加 "emotion"，可选：${names.join("、")}。`,
  },
  en: {
    how: ({ maxCharacters, minIntervalSeconds }: SpeechPolicy): string =>
      `You can send a voice message: write an item of say as {"text": "…", "voice": true}. Do so now and then, or when asked, with only words that can be read aloud and no quote or mention. It goes as text if it is over ${maxCharacters} characters, or within ${minIntervalSeconds} seconds of your last one.`,
    emotions: (names: string[]): string => `A voice message may have an "emotion", one of: ${names.join(", ")}.`,
  },
};

/** Empty where voice is not possible. They do not change with the interval, so a provider can cache the prompt. */
export async function speechLines(tx: Tx, conversation: Conversation, { voice, speech }: Character): Promise<string[]> {
  const emotions = speech.enabled && voice !== null && tx.settings.speech?.emotions[voice];
  if (!Array.isArray(emotions) || !(await takes(tx, conversation, "voice"))) return [];
  const wording = WORDING[tx.settings.persona.language];
  return [wording.how(speech), ...(emotions.length > 0 ? [wording.emotions(emotions)] : [])];
}
