import { hash } from "node:crypto";
import { type Background, type Condition, isConstant, type Lore } from "../ports/character.js";
import { costOf, loreWithin } from "./character-budget.js";

const IS_MET: Record<Condition["said"], (found: boolean[]) => boolean> = {
  any: (found) => found.includes(true),
  all: (found) => !found.includes(false),
  none: (found) => !found.includes(true),
  notAll: (found) => found.includes(false),
};

/** What to keep free for lore: its budget, or less if all of it takes less. */
export function loreRoom(background: Background | null, budget: number): number {
  let room = 0;
  for (const entry of background?.lore ?? []) if (!isConstant(entry) && room < budget) room += costOf(entry.text);
  return Math.min(room, budget);
}

/** Only Latin letters and digits run together into a word, so a Chinese key is whole wherever it stands. */
function hasWord(talk: string, key: string): boolean {
  const isInsideWord = (at: number): boolean => at > 0 && /^\w\w$/.test(talk.slice(at - 1, at + 1));
  for (let at = talk.indexOf(key); at >= 0; at = talk.indexOf(key, at + 1))
    if (!isInsideWord(at) && !isInsideWord(at + key.length)) return true;
  return false;
}

/** The draw comes from the talk, so a turn that is tried again gets the same prompt. */
function isDrawn({ chance, text }: Lore, talk: string): boolean {
  return chance === undefined || hash("sha256", text + talk, "buffer").readUInt32BE() < (chance / 100) * 2 ** 32;
}

/** The entries that the talk calls up. By default a key may match inside a word, since Chinese has no word breaks. */
export function loreFor({ lore }: Background, talk: string, tokens: number): string[] {
  const lowered = talk.toLowerCase();
  const called = lore.filter((entry) => {
    const { always, keys, alsoKeys, conditions = [], matchCase, wholeWords } = entry;
    const isSaid = (written: string): boolean => {
      const [text, key] = matchCase ? [talk, written] : [lowered, written.toLowerCase()];
      return wholeWords ? hasWord(text, key) : text.includes(key);
    };
    return (
      !isConstant(entry) &&
      (always || (keys.some(isSaid) && (alsoKeys.length === 0 || alsoKeys.some(isSaid)))) &&
      conditions.every((each) => IS_MET[each.said](each.keys.map(isSaid))) &&
      isDrawn(entry, talk)
    );
  });
  return loreWithin(called, tokens).map(({ text }) => text);
}
