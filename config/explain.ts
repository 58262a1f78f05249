import { closest, distance } from "fastest-levenshtein";
import type { z } from "zod";
import { type Text, t, worded } from "../src/base/index.js";
import { keysAt, sectionsWith } from "./outline.js";
import type { Path, Problem } from "./problem.js";
import { stock, textOf } from "./problem.js";
import { both } from "./wording.js";

const SECTION = t("一个小节，每行一个 `key: value`", "a section, with each `key: value` on its own line");
const WANTED: Readonly<Record<string, Text>> = {
  string: t("文字，并加上引号", "text, in quotes"),
  number: t("数字，用半角", "a number, in plain digits"),
  int: t("整数", "a whole number"),
  boolean: t("布尔值 true 或 false", "true or false"),
  array: t("列表，例如 [甲, 乙]", "a list, such as [first, second]"),
  object: SECTION,
  record: SECTION,
};

function oneOf(choices: readonly unknown[]): Text {
  return t(`请填写其中之一：${choices.join(", ")}`, `write one of: ${choices.join(", ")}`);
}

/** Zod's error map: an issue as a fix, where the schema has no words of its own. Never repeats the input. */
export function toFix(issue: z.core.$ZodRawIssue): string {
  const fix = fixFor(issue);
  return fix ? worded(fix)(issue) : stock(issue);
}

function fixFor(issue: z.core.$ZodRawIssue): Text | undefined {
  switch (issue.code) {
    case "invalid_type":
      if (issue.input === undefined) return t("还没有填", "is missing; add it, with a value");
      return both`${t("请填写", "write ")}${WANTED[issue.expected] ?? issue.expected}`;
    case "invalid_value":
      return oneOf(issue.values);
    case "invalid_union":
      return Array.isArray(issue.options) ? oneOf(issue.options) : undefined;
    case "too_small":
      if (issue.origin === "string") return t("不能为空", "is empty; write a value");
      return issue.inclusive
        ? t(`请填写不小于 ${issue.minimum} 的数`, `write a number of at least ${issue.minimum}`)
        : t(`请填写大于 ${issue.minimum} 的数`, `write a number above ${issue.minimum}`);
    case "too_big":
      if (issue.origin === "string")
        return t(`太长了，最多 ${issue.maximum} 个字`, `is too long; shorten it to ${issue.maximum} characters`);
      if (issue.origin === "array")
        return t(`条目太多，最多 ${issue.maximum} 条`, `has too many entries; keep at most ${issue.maximum}`);
      return t(`请填写不超过 ${issue.maximum} 的数`, `write a number of at most ${issue.maximum}`);
    default:
      return undefined;
  }
}

function fixForUnknown(key: string, section: Path): Text {
  const known = keysAt(section);
  const isEndpoint = known.includes("prices");
  if (isEndpoint && keysAt(["model", "fallbacks", 0]).includes(key))
    return t("对这类接口不起作用，请删掉", "has no effect on this kind of endpoint; remove it");
  const homes = sectionsWith(key);
  if (homes.length > 0)
    return t(
      `应该写在 ${homes.join(" 或 ")} 下面，请移过去或调整缩进`,
      `belongs under ${homes.join(" or ")}; move or indent it there`,
    );
  if (keysAt([]).includes(key))
    return t("应该写在最外层，请移过去，不要缩进", "belongs at the top level; move it there, with no indent");
  const nearest = closest(key, known);
  const isNear = distance(key.toLowerCase(), nearest.toLowerCase()) <= Math.max(2, nearest.length / 3);
  return isNear
    ? t(`没有这个设置项，是不是想写 ${nearest}？`, `unknown key; did you mean ${nearest}?`)
    : t(
        `没有这个设置项，请删掉，或改用其中之一：${known.join(", ")}`,
        `unknown key; remove it, or use one of: ${known.join(", ")}`,
      );
}

export function toProblems(issue: z.core.$ZodIssue): Required<Omit<Problem, "line">>[] {
  const { path } = issue;
  if (issue.code !== "unrecognized_keys") return [{ path, message: textOf(issue) }];
  return issue.keys.map((key) => ({ path: [...path, key], message: fixForUnknown(key, path) }));
}
