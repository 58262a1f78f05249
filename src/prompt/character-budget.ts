import { BYTES_PER_TOKEN, estimateTokens, prefixOf } from "../base/quoting.js";
import { type Background, type Character, isConstant, type Lore } from "../ports/character.js";

/** About what the rules and one short message take. The background shares only what is beyond that. */
const RESERVED_TOKENS = 2500;
const STABLE_SHARE = 0.3;
const LORE_SHARE = 0.15;
/** A passage is not worth starting in less. */
const MIN_PASSAGE_TOKENS = 20;

/** Tokens for what every prompt holds, and for the lore that the talk calls up. */
export interface Budget {
  stable: number;
  lore: number;
}

/** It depends on nothing that changes between turns, so the prompt's start stays the same and can be foretold. */
export function budgetFor(
  { instructions, notes = "" }: Pick<Character, "instructions" | "notes">,
  maxTokens: number,
): Budget {
  const room = Math.max(maxTokens - RESERVED_TOKENS - costOf(instructions) - estimateTokens(notes), 0);
  return { stable: Math.floor(room * STABLE_SHARE), lore: Math.floor(room * LORE_SHARE) };
}

/** A definition's text as data: every line is marked, so that none can pose as a heading, a rule or a message. */
export function marked(text: string): string {
  return text
    .split(/[\n\v\f\r\u0085\u2028\u2029]/)
    .filter((line) => line.trim())
    .map((line) => `> ${line}`)
    .join("\n");
}

/** With the break that parts it from the next. */
export function costOf(text: string): number {
  return estimateTokens(marked(text)) + 1;
}

/** Those that fit whole, in their own order. Room goes first to the highest in rank, and then to the earliest. */
function wholeWithin<T>(all: readonly T[], tokens: number, weigh: (each: T) => [cost: number, rank: number]): T[] {
  let room = tokens;
  return all
    .map((each, index) => ({ each, index, weight: weigh(each) }))
    .sort((a, b) => b.weight[1] - a.weight[1])
    .filter(({ weight: [cost] }) => {
      if (cost > room) return false;
      room -= cost;
      return true;
    })
    .sort((a, b) => a.index - b.index)
    .map(({ each }) => each);
}

export function loreWithin(lore: readonly Lore[], tokens: number): Lore[] {
  return wholeWithin(lore, tokens, ({ text, priority }) => [costOf(text), priority]);
}

function startWithin(text: string, tokens: number): string {
  if (costOf(text) <= tokens) return text;
  if (tokens < MIN_PASSAGE_TOKENS) return "";
  let start = prefixOf(text, tokens * BYTES_PER_TOKEN);
  while (costOf(`${start}…`) > tokens) start = prefixOf(start, Math.floor(start.length * 0.97));
  return start;
}

/** The part of a background that every prompt holds. */
export interface Fitted {
  /** `shown` is the start of `text`, all of it, or empty. */
  passages: { title: string; text: string; shown: string }[];
  lore: Lore[];
  examples: string[];
}

/** Passages come first, and share alike, so that a long one crowds out no short one. Then constant lore, then examples. */
export function fitWithin(background: Background, tokens: number): Fitted {
  let room = tokens;
  const passages = background.passages.map((passage) => ({ ...passage, shown: "" }));
  for (const [index, passage] of passages.toSorted((a, b) => costOf(a.text) - costOf(b.text)).entries()) {
    passage.shown = startWithin(passage.text, Math.floor(room / (passages.length - index)));
    if (passage.shown) room -= costOf(shownOf(passage));
  }
  const constant = background.lore.filter(isConstant);
  const lore = loreWithin(constant, room);
  for (const { text } of lore) room -= costOf(text);
  return { passages, lore, examples: wholeWithin(background.examples, room, (text) => [costOf(text), 0]) };
}

/** A passage that was cut says so to the model as well. */
export function shownOf({ text, shown }: Fitted["passages"][number]): string {
  return shown && shown !== text ? `${shown}…` : shown;
}
