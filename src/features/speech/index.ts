import { t } from "../../base/text.js";
import { characterIn } from "../../chat/character.js";
import type { Feature } from "../../hooks/feature.js";
import type { Item, View } from "../../hooks/view.js";
import type { SpeechPolicy } from "../../ports/character.js";

declare module "../../ports/settings.js" {
  interface Settings {
    speech?: SpeechSettings;
  }
}

const TEXTS = {
  how: ({ maxCharacters, minIntervalSeconds }: SpeechPolicy) =>
    t(
      `你可以发语音：把 say 里的一条写成 {"text": "…", "voice": true}。偶尔用，或在对方想听时用；只写念得出来的话，不带引用和 @。超过 ${maxCharacters} 字，或离上一条语音不到 ${minIntervalSeconds} 秒，会改发文字。`,
      `You can send a voice message: write an item of say as {"text": "…", "voice": true}. Do so now and then, or when asked, with only words that can be read aloud and no quote or mention. It goes as text if it is over ${maxCharacters} characters, or within ${minIntervalSeconds} seconds of your last one.`,
    ),
  emotions: (names: string[]) =>
    t(
      `语音可以加 "emotion"，可选：${names.join("、")}。`,
      `A voice message may have an "emotion", one of: ${names.join(", ")}.`,
    ),
};

/** Empty where voice is not possible. They do not change with the interval, so a provider can cache the prompt. */
async function offer(view: View): Promise<Item[]> {
  const { voice, speech: policy } = characterIn(view, view.conversation);
  const emotions = policy.enabled && voice !== null && view.settings.speech?.emotions[voice];
  if (!Array.isArray(emotions) || !(await view.takes("voice"))) return [];
  const texts = [TEXTS.how(policy), ...(emotions.length > 0 ? [TEXTS.emotions(emotions)] : [])];
  return texts.map((text) => ({ line: text[view.language] }));
}

/** Tells the persona that it may send voice messages. The outbox has them spoken. */
export const speech: Feature = { prompt: [{ slot: "ability", read: offer }] };

export interface SpeechSettings {
  /** The emotions of each preset, by its id. */
  emotions: Record<string, string[]>;
}
