import { costOf, loreWithin } from "./budget.js";
import type { Background } from "./definition.js";

/** What to keep free for lore: its budget, or less if all of it takes less. */
export function loreRoom(background: Background | null, budget: number): number {
  let room = 0;
  for (const { always, text } of background?.lore ?? []) if (!always && room < budget) room += costOf(text);
  return Math.min(room, budget);
}

/** The entries whose keys occur in the talk. A key may match inside a word, since Chinese has no word breaks. */
export function loreFor({ lore }: Background, talk: string, tokens: number): string[] {
  const lowered = talk.toLowerCase();
  const called = lore.filter(({ always, keys, alsoKeys, matchCase }) => {
    const isSaid = (key: string): boolean => (matchCase ? talk.includes(key) : lowered.includes(key.toLowerCase()));
    return !always && keys.some(isSaid) && (alsoKeys.length === 0 || alsoKeys.some(isSaid));
  });
  return loreWithin(called, tokens).map(({ text }) => text);
}
