const MIN_SAMPLE = 3;

/** The median length of people's messages, once there are enough to tell. */
export function usualLength(texts: readonly string[]): number | null {
  const lengths = texts.map(({ length }) => length).filter((length) => length > 0);
  return lengths.length < MIN_SAMPLE ? null : (lengths.sort((a, b) => a - b)[lengths.length >> 1] ?? null);
}

const RECENT_LINES = 12;
const LINE_LENGTH = 120;
const TOO_OFTEN = 3;
const MAX_PHRASES = 4;
export const MAX_PHRASE_LENGTH = 20;

/** A word in a spaced script, or one character in any other. */
const UNIT = /[\p{Script=Latin}\d']+|[^\s\p{P}]/gu;

interface Run {
  text: string;
  from: number;
  to: number;
}

/** Any three units in a row, and the two that open or close a line, where verbal tics sit. In order of position. */
function runsOf(line: string): Run[] {
  const units = [...line.matchAll(UNIT)];
  const run = (first: number, count: number): Run => {
    const last = units[Math.min(first + count, units.length) - 1];
    const [from, to] = [units[first]?.index ?? 0, last ? last.index + last[0].length : 0];
    return { text: line.slice(from, to).toLowerCase(), from, to };
  };
  if (units.length === 0) return [];
  return [run(0, 2), ...units.slice(2).map((_, first) => run(first, 3)), run(Math.max(units.length - 2, 0), 2)];
}

/** Phrases that are in three or more of the persona's latest lines, longest first. */
export function overusedPhrases(ownLines: readonly string[]): string[] {
  if (ownLines.length < TOO_OFTEN) return [];
  const lines = ownLines.slice(-RECENT_LINES).map((whole) => {
    const line = whole.slice(0, LINE_LENGTH);
    return { line, runs: runsOf(line) };
  });
  const counts = new Map<string, number>();
  for (const { runs } of lines) {
    for (const text of new Set(runs.map((run) => run.text))) counts.set(text, (counts.get(text) ?? 0) + 1);
  }

  const phrases = lines.flatMap(({ line, runs }) => {
    const joined: Run[] = [];
    for (const run of runs.filter(({ text }) => (counts.get(text) ?? 0) >= TOO_OFTEN)) {
      const last = joined.at(-1);
      if (last && run.from < last.to) last.to = Math.max(last.to, run.to);
      else joined.push({ ...run });
    }
    return joined.map(({ from, to }) => line.slice(from, to).toLowerCase());
  });
  const distinct = [...new Set(phrases)].sort((a, b) => b.length - a.length);
  return distinct
    .filter((phrase, index) => !distinct.slice(0, index).some((longer) => longer.includes(phrase)))
    .slice(0, MAX_PHRASES);
}
