import type { z } from "zod";
import { defineTexts, t } from "../base/text.js";
import type { Completion, Failure } from "../ports/model.js";
import { withoutThinking, withoutToolCalls } from "./markup.js";
import { conform, isObject } from "./shape.js";
import { parseStrictly, valuesIn } from "./syntax.js";

const TEXTS = defineTexts("answer", {
  malformed: t("模型的回答不符合要求的格式。", "The model's answer is not in the format asked for."),
  several: t("模型一次给了好几个回答。", "The model gave several answers at once."),
  fix: t(
    "请重试。如果经常这样，请设置 model.paidRetries、添加 model.fallbacks，或换一个更强的模型。",
    "Retry the turn. If this keeps happening, set model.paidRetries, add model.fallbacks or choose a stronger model.",
  ),
});

export const QUALITIES = ["clean", "repaired", "unusable"] as const;
/** How well an answer kept to the format. `clean` is one JSON object as asked for, after any thinking. */
export type Quality = (typeof QUALITIES)[number];

/** A failure has no quality if the model never got as far as answering. */
export type Reading<Answer> = { answer: Answer; quality: Quality } | { failure: Failure; quality: Quality | null };

const MALFORMED: Failure = { kind: "broken", problem: TEXTS.malformed, fix: TEXTS.fix };
const SEVERAL: Failure = { kind: "broken", problem: TEXTS.several, fix: TEXTS.fix };

/** Reads what came of a call, whatever its purpose. */
export function answerOf<Answer>(completion: Completion, schema: z.ZodType<Answer>): Reading<Answer> {
  if (!("failure" in completion)) return readAnswer("text" in completion ? completion.text : "", schema);
  const { failure, status } = completion;
  return { failure, quality: failure.kind === "broken" && status === 200 ? "unusable" : null };
}

/**
 * Finds the one answer in a model's text, and mends what is nearly right. A fragment, a draft and plain text never
 * count: they would reach the chat as if the persona had chosen them.
 */
export function readAnswer<Answer>(text: string, schema: z.ZodType<Answer>): Reading<Answer> {
  const whole = parseStrictly(text) ?? parseStrictly(withoutThinking(text));
  const written = typeof whole === "string" ? whole : text;
  const values = typeof whole === "object" ? [whole] : valuesIn(withoutToolCalls(withoutThinking(written)));
  const parts = (values ?? []).flatMap((value) => partsOf(value, schema));
  const joined = parts.reduce(join, parts[0]);
  const { success, data: answer } = schema.safeParse(joined);
  if (joined === CONFLICT || (success && parts.length > 1 && parts.some((part) => isOverruled(part, answer, schema))))
    return { failure: SEVERAL, quality: "unusable" };
  if (!success) return { failure: MALFORMED, quality: "unusable" };
  return { answer, quality: isSame(joined, whole) ? "clean" : "repaired" };
}

/** A list that does not stand for one answer may hold the parts of one. */
function partsOf(value: unknown, schema: z.ZodType): unknown[] {
  const fitted = conform(value, schema);
  return (Array.isArray(fitted) ? fitted.filter(isObject).map((item) => conform(item, schema)) : [fitted]).filter(
    isObject,
  );
}

const isSame = (a: unknown, b: unknown): boolean => a === b || JSON.stringify(a) === JSON.stringify(b);

const CONFLICT = Symbol("conflict");

/** Repeats of an answer, or halves that agree, are one. */
function join(a: unknown, b: unknown): unknown {
  if (isSame(a, b)) return a;
  if (!isObject(a) || !isObject(b)) return CONFLICT;
  const joined = Object.entries(b).map(([key, value]) => [key, Object.hasOwn(a, key) ? join(a[key], value) : value]);
  return joined.some(([, value]) => value === CONFLICT) ? CONFLICT : { ...a, ...Object.fromEntries(joined) };
}

/** Halves also disagree if one cancels what the other lists, as a plan to listen cancels words. */
function isOverruled(part: unknown, answer: unknown, schema: z.ZodType): boolean {
  const alone = schema.safeParse(part).data;
  if (!isObject(alone) || !isObject(answer)) return false;
  return Object.entries(alone).some(
    ([key, value]) => Array.isArray(value) && value.length > 0 && !isSame(value, answer[key]),
  );
}

export function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}
