/** What every format is read as. A block with a `level` is a heading, and a lower level holds the higher ones. */
export interface Block {
  text: string;
  level?: number;
}

/** Headings that are only guessed from their looks rank below the six that a format can declare. */
export const GUESSED = 7;

const NUMERAL = "[一二三四五六七八九十百零\\d]+";
/** Widest first. */
const HEADINGS = [
  new RegExp(`^第${NUMERAL}(?:章|篇|部分)`),
  new RegExp(`^第${NUMERAL}节`),
  /^[一二三四五六七八九十]+[、.．]|^【[^】]{2,}】$/,
  /^[(（][一二三四五六七八九十]+[)）]|^\d+\.\d+(?:\.\d+)*\s+\D/,
];
const MAX_TITLE = 40;

function couldBeTitle(line: string): boolean {
  return line.length <= MAX_TITLE && !/[。；;，\n]|[.!！]$/.test(line);
}

/** A line that no format marks. It is a heading if it is numbered as one, or is short and stands out. */
export function blockOfLine(line: string, standsOut = false): Block {
  const text = line.trim();
  if (!couldBeTitle(text)) return { text };
  const rank = HEADINGS.findIndex((pattern) => pattern.test(text));
  return rank >= 0 || standsOut ? { text, level: GUESSED + (rank < 0 ? HEADINGS.length : rank) } : { text };
}

export function blocksOfText(text: string): Block[] {
  return text.split("\n").map((line) => {
    const [, marks, title] = /^(#{1,6})\s+(.+)/.exec(line) ?? [];
    return marks && title ? { text: title, level: marks.length } : blockOfLine(line);
  });
}

/** Each row names its columns, so that it can be understood alone. */
export function blocksOfTable([header = [], ...rows]: string[][]): Block[] {
  const lineOf = (row: string[]): string =>
    row.flatMap((cell, at) => (cell && header[at] ? `${header[at]}: ${cell}` : cell || [])).join(" | ");
  return (rows.length > 0 ? rows.map(lineOf) : [header.join(" | ")]).map((text) => ({ text }));
}
