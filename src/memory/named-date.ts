const MONTHS = "January|February|March|April|May|June|July|August|September|October|November|December";
const DIGITS = "一二三四五六七八九";
const NUMBER = `\\d\\d?|[二三]?十[${DIGITS}]?|[${DIGITS}]`;
const CHINESE = new RegExp(`(${NUMBER})\\s?月(?:\\s?(${NUMBER})\\s?[日号])?`);
const DAY = "(\\d\\d?)(?:st|nd|rd|th)?";
const ENGLISH = new RegExp(`\\b(?:${DAY} (?:of )?)?(${MONTHS})\\b(?: ${DAY}\\b)?`);

function numberOf(written = ""): number {
  const [tens = "", ones = ""] = written.includes("十") ? written.split("十") : ["零", written];
  const digit = (it: string): number => (it ? DIGITS.indexOf(it) + 1 : 0);
  return Number(written) || 10 * (tens ? digit(tens) : 1) + digit(ones);
}

/** The month that a text names, from 1, as in 三月五号 or 5 March. `day` is 0 if it names none. */
export function dateIn(text: string): { month: number; day: number } | null {
  const [, chinese, day] = CHINESE.exec(text) ?? [];
  if (chinese) return { month: numberOf(chinese), day: numberOf(day) };
  const [, dayBefore, english, dayAfter] = ENGLISH.exec(text) ?? [];
  return english ? { month: MONTHS.split("|").indexOf(english) + 1, day: numberOf(dayBefore ?? dayAfter) } : null;
}
