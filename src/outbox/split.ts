const BREAKS = [/\n/g, /[。！？…]+[”」』）]?|[.!?]\s/g, /[，、；：,;\s]/g];

/** Cuts text into parts of at most `limit` UTF-16 units: at a line, a sentence or a clause if one ends late enough. */
export function splitText(text: string, limit: number): string[] {
  const parts: string[] = [];
  let rest = text.trim();
  while (rest.length > limit) {
    const cut = cutPoint(rest, limit);
    parts.push(rest.slice(0, cut).trimEnd());
    rest = rest.slice(cut).trimStart();
  }
  return rest ? [...parts, rest] : parts;
}

function cutPoint(text: string, limit: number): number {
  const window = text.slice(0, limit);
  for (const pattern of BREAKS) {
    const last = [...window.matchAll(pattern)].at(-1);
    if (last && last.index >= limit / 2) return last.index + last[0].length;
  }
  // Never inside an emoji, unless one alone is longer than the limit.
  return new Intl.Segmenter().segment(text.slice(0, limit + 2)).containing(limit)?.index || limit;
}
