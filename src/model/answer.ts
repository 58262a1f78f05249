import type { z } from "zod";
import type { Failure } from "./port.js";

const THINKING_TAG = /<(\/?)(?:think|thinking|thought)>/gi;

/**
 * Finds the one object in a model's text that fits `schema`. Nothing is repaired and plain text never counts: a
 * mended fragment, a draft or a relay's notice would reach the chat as if the persona had chosen it.
 */
export function readAnswer<Answer>(text: string, schema: z.ZodType<Answer>): { answer: Answer } | { failure: Failure } {
  const whole = parseJson(text);
  const candidates = whole === undefined ? topLevelObjects(withoutThinking(text)).map(parseJson) : [whole];
  const [answer, ...others] = candidates.map((it) => schema.safeParse(it)).filter(({ success }) => success);
  if (answer?.success && others.length === 0) return { answer: answer.data };
  return {
    failure: {
      kind: "broken",
      problem: answer
        ? "The model gave several answers at once."
        : "The model's answer is not in the format asked for.",
      fix: "Retry the turn. If this keeps happening, set model.paidRetries, add model.fallbacks or choose a stronger model.",
    },
  };
}

export function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** Either tag of a pair can be missing: a template may supply the first, and the token limit cut off the second. */
function withoutThinking(text: string): string {
  let kept = "";
  let from: number | null = 0;
  for (const tag of text.matchAll(THINKING_TAG)) {
    if (tag[1]) {
      if (from !== null) kept = "";
      from = tag.index + tag[0].length;
    } else if (from !== null) {
      kept += text.slice(from, tag.index);
      from = null;
    }
  }
  return from === null ? kept : kept + text.slice(from);
}

function topLevelObjects(text: string): string[] {
  const objects: string[] = [];
  let [start, depth, inString] = [0, 0, false];
  for (let at = 0; at < text.length; at++) {
    const char = text[at];
    if (inString) {
      if (char === "\\") at++;
      else inString = char !== '"';
    } else if (char === "{") {
      if (depth++ === 0) start = at;
    } else if (depth > 0) {
      inString = char === '"';
      if (char === "}" && --depth === 0) objects.push(text.slice(start, at + 1));
    }
  }
  return objects;
}
