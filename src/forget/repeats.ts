const HAN = /\p{Script=Han}+/gu;
const WORD = /[\p{Script=Latin}\p{Script=Cyrillic}\d]+/gu;

/**
 * The pieces of a text that are no coincidence when another text has them too: four Chinese characters or three words
 * in a row, and a single word of four letters or more if it has a digit or stands among Chinese.
 */
export function piecesOf(text: string): string[] {
  const plain = text.normalize("NFKC").toLowerCase();
  const [runs, words] = [plain.match(HAN) ?? [], plain.match(WORD) ?? []];
  const inRow = (parts: readonly string[], count: number): string[] =>
    parts.slice(count - 1).map((_, at) => parts.slice(at, at + count).join(" "));
  const isTelling = (word: string): boolean =>
    word.length >= 4 && (runs.length > 0 || words.length < 3 || /\d/.test(word));
  return [...runs.flatMap((run) => inRow([...run], 4)), ...inRow(words, 3), ...words.filter(isTelling)];
}

/** The pieces of these sources that a text has. */
export function repeated(text: string, sources: readonly ReadonlySet<string>[]): string[] {
  const words = text.normalize("NFKC").toLowerCase().match(WORD) ?? [];
  return [...piecesOf(text), ...words].filter((piece) => sources.some((pieces) => pieces.has(piece)));
}

export function repeats(text: string, sources: readonly ReadonlySet<string>[]): boolean {
  return repeated(text, sources).length > 0;
}

/** Whether a text holds one of these ids, and not merely a longer one that begins so. */
export function holdsId(text: string, ids: readonly string[]): boolean {
  return ids.some((id) =>
    text
      .split(id)
      .slice(1)
      .some((rest) => !/^\w/.test(rest)),
  );
}
