import type { Passage } from "../../src/features/knowledge/index.js";
import type { Block } from "./blocks.js";

/** About 300 Chinese characters, or 150 English words. */
const PASSAGE_BYTES = 900;
const HEADING_BYTES = 360;
/** A question ranks below every heading. */
const ASKED = 99;

const NUMBER = "(?:(?:\\d+\\s*[.、．)）]|[-*•·])\\s*)?";
const labelled = (labels: string): RegExp =>
  new RegExp(
    `^${NUMBER}(?:[【[](?:${labels})\\d*[】\\]]|(?:${labels})\\s*(?:[\\d一二三四五六七八九十]*\\s*[:：]|\\d+[.、．]))`,
    "i",
  );
const QUESTION = labelled("问题?|提问|Ｑ|Q|Question");
const ANSWER = labelled("答案?|回答|解答|Ａ|A|Answer");
const ANSWER_IN_LINE = /(?<=[?？\s])(?=(?:答案?|回答|A|Answer)\d*[:：])/;

export function isLabelled(line: string): boolean {
  return QUESTION.test(line) || ANSWER.test(line);
}

const bytesOf = (text: string): number => Buffer.byteLength(text);

/** Makes headings of questions, whether they are labelled or are a line that only asks. */
function withQuestions(blocks: Block[]): Block[] {
  let isAnswering = false;
  return blocks.flatMap(({ text, level }, at): Block[] => {
    if (ANSWER.test(text) && (level === undefined || isAnswering)) return [{ text }];
    if (QUESTION.test(text)) {
      isAnswering = true;
      const [question = "", ...answer] = text.split(ANSWER_IN_LINE);
      return [{ text: question.trim(), level: level ?? ASKED }, ...answer.map((part) => ({ text: part }))];
    }
    if (level !== undefined) isAnswering = false;
    // Within a labelled answer, a line that asks is part of that answer.
    const asks = !isAnswering && /[?？]$/.test(text) && bytesOf(text) <= HEADING_BYTES / 2 && at + 1 < blocks.length;
    return [{ text, level: level ?? (asks ? ASKED : undefined) }];
  });
}

/** After lines, then sentences, clauses and words, and at last anywhere. */
const BREAKS = [/(?<=\n)/, /(?<=[。！？；]|[.!?;] )/, /(?<=[，、, ])/, /(?:)/u];

/** As few pieces as hold `bytes` each, cut at the widest break that will do. */
function cut(text: string, bytes: number, depth = 0): string[] {
  if (bytesOf(text) <= bytes) return [text];
  const pieces = [""];
  let room = bytes;
  for (const part of text.split(BREAKS[depth] ?? "").flatMap((it) => cut(it, bytes, depth + 1))) {
    if (bytesOf(part) > room) {
      pieces.push("");
      room = bytes;
    }
    pieces[pieces.length - 1] += part;
    room -= bytesOf(part);
  }
  return pieces;
}

/** The nearest headings are the ones to keep. */
function pathOf(headings: Block[]): string {
  const titles = headings.map(({ text }) => text);
  while (titles.length > 1 && bytesOf(titles.join(" > ")) > HEADING_BYTES) titles.shift();
  return titles.join(" > ");
}

/** No passage spans two sections, and each carries the headings and the question that it stands under. */
export function passagesOf(blocks: Block[]): Passage[] {
  const passages: Passage[] = [];
  let headings: Block[] = [];
  let body: string[] = [];

  function close(nextLevel: number): void {
    const last = headings.at(-1);
    // A heading with nothing under it is a line of text after all.
    const isBare = body.length === 0 && last !== undefined && nextLevel <= (last.level ?? 0);
    const heading = pathOf(isBare ? headings.slice(0, -1) : headings);
    for (const piece of cut(isBare ? last.text : body.join("\n"), PASSAGE_BYTES))
      if (piece.trim()) passages.push({ heading, text: piece.trim() });
    body = [];
  }

  const tidy = blocks.map((it) => ({ ...it, text: it.text.replace(/[^\P{Cc}\n\t]|\p{Cs}/gu, "").trim() }));
  for (const { text, level } of withQuestions(tidy.filter((it) => it.text))) {
    const last = headings.at(-1);
    if (level === undefined) body.push(text);
    else if (level === ASKED && last?.level === ASKED && body.length === 0 && bytesOf(last.text + text) < HEADING_BYTES)
      last.text += ` ${text}`; // two ways to ask for one answer
    else {
      close(level);
      const [title = "", ...rest] = cut(text, HEADING_BYTES);
      headings = [...headings.filter((it) => (it.level ?? 0) < level), { text: title, level }];
      if (rest.length > 0) body.push(rest.join(""));
    }
  }
  close(0);
  return passages;
}
