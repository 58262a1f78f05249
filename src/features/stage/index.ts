import { inLines, t } from "../../base/text.js";
import { characterIn } from "../../chat/character.js";
import type { Feature } from "../../hooks/feature.js";
import type { Item, View } from "../../hooks/view.js";
import { avatarId } from "./avatar.js";
import { isStaged } from "./read.js";

export { type Avatar, type Bindings, BUILT_IN_FACE, DEFAULT_AVATAR, MOVES, PLAIN_GESTURES, STATES } from "./avatar.js";
export { Director } from "./director.js";
export { isPaidFor, PUBLIC_KINDS, type StageSettings } from "./read.js";
export type { StageEvent } from "./show.js";

const TEXTS = {
  intro: t(
    '你在这里说的话会由你的形象在直播画面上演出来。想配表情或动作时，把 say 里的那一条写成 {"text":"…"}，再加上：',
    'Your avatar performs what you say here on a stream. An item of "say" may be {"text":"…"} with:',
  ),
  field: (name: string, words: string[]) =>
    t(`- "${name}"，可选 ${words.join("、")}`, `- "${name}", one of ${words.join(", ")}`),
};

/** Tells a turn which emotions and gestures its avatar has. */
async function offer(view: View): Promise<Item[]> {
  const {
    settings: { stage: staging },
    conversation,
    language,
  } = view;
  if (!staging || !isStaged(staging, conversation)) return [];
  const avatar = staging.avatars[avatarId(staging.avatars, characterIn(view, conversation).avatar)];
  const offers = Object.entries({ emotion: avatar?.emotions, gesture: avatar?.gestures }).flatMap(([name, bound]) => {
    const words = Object.keys(bound ?? {});
    return words.length > 0 ? TEXTS.field(name, words) : [];
  });
  return [{ line: inLines([TEXTS.intro, ...offers])[language] }];
}

/** An avatar that performs on a stream what the persona says in public. */
export const stage: Feature = {
  prompt: [{ slot: "ability", read: offer }],
  replaysAudio: (settings, id) => settings.speech !== undefined && settings.stage?.conversations.includes(id) === true,
};
