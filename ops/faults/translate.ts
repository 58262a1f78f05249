/**
 * Chinese by English sentence, each without its full stop. In both, `{name}` stands for one word and `{name*}` for any
 * text, which are kept as they are, and `{why}` for a reason, which is translated in turn.
 */
export type Catalogue = Record<string, string>;

interface Entry {
  /** The fixed text before, between and after the slots. */
  fixed: string[];
  slots: string[];
  chinese: string;
}

const SLOT = /\{\w+\*?\}/g;
const AFTER_SENTENCE = /(?<=\. |\n)/;
const ENDING = /(\. ?)?\n?$/;
/** No reason lies deeper, and the limit keeps the work linear in the text's length. */
const MAX_DEPTH = 5;

/** What each slot holds. A slot ends where the next fixed text first appears, so nothing is tried twice. */
function fill({ fixed, slots }: Entry, text: string): Map<string, string> | undefined {
  const [first = "", ...rest] = fixed;
  if (!text.startsWith(first)) return undefined;
  const values = new Map<string, string>();
  let at = first.length;
  for (const [index, slot] of slots.entries()) {
    const next = rest[index] ?? "";
    const end = index === slots.length - 1 ? text.length - next.length : text.indexOf(next, at);
    if (end <= at || !text.startsWith(next, end)) return undefined;
    const value = text.slice(at, end);
    if (slot !== "{why}" && !slot.endsWith("*}") && value.includes(" ")) return undefined;
    values.set(slot, value);
    at = end + next.length;
  }
  return at === text.length ? values : undefined;
}

function fromEntry(entries: Entry[], text: string, depth: number): string | undefined {
  for (const entry of entries) {
    const values = fill(entry, text);
    if (!values) continue;
    return entry.chinese.replace(SLOT, (slot) => {
      const value = values.get(slot) ?? slot;
      return slot === "{why}" ? (phrase(entries, value, depth + 1) ?? value) : value;
    });
  }
  return undefined;
}

/** The bridge joins phrases in three ways: "id: phrase", "phrase (detail, detail)" and "phrase; caveat". */
function fromParts(entries: Entry[], text: string, depth: number): string | undefined {
  const known = (part: string): string | undefined => phrase(entries, part, depth + 1);
  const knownOrKept = (part: string): string => known(part) ?? part;

  const label = /^[\w.[\]-]+: /.exec(text)?.[0];
  if (label) {
    const rest = known(text.slice(label.length));
    return rest && `${label.slice(0, -2)}：${rest}`;
  }
  const bracket = text.endsWith(")") ? text.lastIndexOf(" (") : -1;
  if (bracket > 0) {
    const head = known(text.slice(0, bracket));
    const details = text.slice(bracket + 2, -1).split(", ");
    return head && `${head}（${details.map(knownOrKept).join("，")}）`;
  }
  const semicolon = text.indexOf("; ");
  const head = semicolon > 0 ? known(text.slice(0, semicolon)) : undefined;
  return head && `${head}；${knownOrKept(text.slice(semicolon + 2))}`;
}

function phrase(entries: Entry[], text: string, depth: number): string | undefined {
  return depth > MAX_DEPTH ? undefined : (fromEntry(entries, text, depth) ?? fromParts(entries, text, depth));
}

/** Translates sentence by sentence, and leaves one that the catalogue lacks as it is. */
export function translator(catalogue: Catalogue): (english: string) => string {
  const entries = Object.entries(catalogue)
    .map(([key, chinese]): Entry => ({ fixed: key.split(SLOT), slots: key.match(SLOT) ?? [], chinese }))
    // Of two that fit, the one with more fixed text is meant.
    .sort((a, b) => b.fixed.join("").length - a.fixed.join("").length);

  function sentence(english: string): string {
    const end = english.search(ENDING);
    const chinese = phrase(entries, english.slice(0, end), 0);
    return chinese === undefined ? english : chinese + english.slice(end).replace(/\. ?/, "。");
  }
  return (english) => english.split(AFTER_SENTENCE).map(sentence).join("");
}
