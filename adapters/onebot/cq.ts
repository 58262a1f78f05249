export interface CqSegment {
  type: string;
  data: Record<string, string>;
}

/** Brackets are escaped inside a code, so a failed match ends at the next one and the search stays linear. */
const CODE = /\[CQ:([^,[\]]+)(?:,([^[\]]*))?\]/g;
const ESCAPES: Record<string, string> = { "&amp;": "&", "&#91;": "[", "&#93;": "]", "&#44;": "," };
const IN_TEXT = /&(?:amp|#91|#93);/g;
const IN_VALUE = /&(?:amp|#91|#93|#44);/g;

/** Turns `text[CQ:type,key=value]text` into the array format. What is not a whole code is text. */
export function parseCq(message: string): CqSegment[] {
  const segments: CqSegment[] = [];
  let at = 0;
  const takeText = (end: number): void => {
    if (end > at) segments.push({ type: "text", data: { text: unescaped(message.slice(at, end), IN_TEXT) } });
  };
  for (const match of message.matchAll(CODE)) {
    const [code, type = "", pairs] = match;
    takeText(match.index);
    segments.push({ type, data: Object.fromEntries(pairs?.split(",").flatMap(parsePair) ?? []) });
    at = match.index + code.length;
  }
  takeText(message.length);
  return segments;
}

function parsePair(pair: string): [string, string][] {
  const equals = pair.indexOf("=");
  return equals < 0 ? [] : [[pair.slice(0, equals), unescaped(pair.slice(equals + 1), IN_VALUE)]];
}

/** In one pass, so that `&amp;#91;` stays `&#91;`. */
function unescaped(text: string, escapes: RegExp): string {
  return text.replace(escapes, (found) => ESCAPES[found] ?? found);
}
