import type { Character } from "../character/character.js";
import type { Conversation } from "../inbox/conversations.js";
import type { Settings } from "../settings.js";
import { type Avatar, avatarId } from "./avatar.js";

export interface StageSettings {
  conversations: readonly string[];
  /** By id. */
  avatars: Readonly<Record<string, Avatar>>;
}

export const PUBLIC_KINDS: readonly Conversation["kind"][] = ["live", "group", "comments"];

/** Whatever the settings list, a private chat is never staged. */
export function isStaged(stage: StageSettings, { id, kind }: Pick<Conversation, "id" | "kind">): boolean {
  return PUBLIC_KINDS.includes(kind) && stage.conversations.includes(id);
}

const WORDING = {
  zh: {
    intro:
      '你在这里说的话会由你的形象在直播画面上演出来。想配表情或动作时，把 say 里的那一条写成 {"text":"…"}，再加上：',
    field: (name: string, words: string[]): string => `"${name}"，可选 ${words.join("、")}`,
  },
  en: {
    intro: 'Your avatar performs what you say here on a stream. An item of "say" may be {"text":"…"} with:',
    field: (name: string, words: string[]): string => `"${name}", one of ${words.join(", ")}`,
  },
};

/** Tells a turn which emotions and gestures its avatar has. */
export function stageLines({ stage, persona }: Settings, conversation: Conversation, character: Character): string[] {
  if (!stage || !isStaged(stage, conversation)) return [];
  const { intro, field } = WORDING[persona.language];
  const avatar = stage.avatars[avatarId(stage.avatars, character.avatar)];
  const offers = Object.entries({ emotion: avatar?.emotions, gesture: avatar?.gestures }).flatMap(([name, bound]) => {
    const words = Object.keys(bound ?? {});
    return words.length > 0 ? `- ${field(name, words)}` : [];
  });
  return [[intro, ...offers].join("\n")];
}
