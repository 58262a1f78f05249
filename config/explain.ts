import { closest, distance } from "fastest-levenshtein";
import type { z } from "zod";
import { keysAt, sectionsWith } from "./outline.js";
import type { Path } from "./path.js";
import type { Problem } from "./problem.js";

const WANTED: Readonly<Record<string, string>> = {
  string: "text, in quotes",
  number: "a number, in plain digits",
  int: "a whole number",
  boolean: "true or false",
  array: "a list, such as [first, second]",
  object: "a section, with each `key: value` on its own line",
  record: "a section, with each `key: value` on its own line",
};

/** Zod's error map: an issue as a fix, where the schema has no words of its own. Never repeats the input. */
export function toFix(issue: z.core.$ZodRawIssue): string | undefined {
  switch (issue.code) {
    case "invalid_type":
      if (issue.input === undefined) return "is missing; add it, with a value";
      return `write ${WANTED[issue.expected] ?? issue.expected}`;
    case "invalid_value":
      return `write one of: ${issue.values.join(", ")}`;
    case "invalid_union":
      return Array.isArray(issue.options) ? `write one of: ${issue.options.join(", ")}` : undefined;
    case "too_small":
      if (issue.origin === "string") return "is empty; write a value";
      return issue.inclusive ? `write a number of at least ${issue.minimum}` : `write a number above ${issue.minimum}`;
    case "too_big":
      if (issue.origin === "string") return `is too long; shorten it to ${issue.maximum} characters`;
      if (issue.origin === "array") return `has too many entries; keep at most ${issue.maximum}`;
      return `write a number of at most ${issue.maximum}`;
    default:
      return undefined;
  }
}

function fixForUnknown(key: string, section: Path): string {
  const known = keysAt(section);
  const isEndpoint = known.includes("prices");
  if (isEndpoint && keysAt(["model", "fallbacks", 0]).includes(key))
    return "has no effect on this kind of endpoint; remove it";
  const homes = sectionsWith(key);
  if (homes.length > 0) return `belongs under ${homes.join(" or ")}; move or indent it there`;
  if (keysAt([]).includes(key)) return "belongs at the top level; move it there, with no indent";
  const nearest = closest(key, known);
  const isNear = distance(key.toLowerCase(), nearest.toLowerCase()) <= Math.max(2, nearest.length / 3);
  return isNear
    ? `unknown key; did you mean ${nearest}?`
    : `unknown key; remove it, or use one of: ${known.join(", ")}`;
}

export function toProblems(issue: z.core.$ZodIssue): Required<Omit<Problem, "line">>[] {
  const { path, message } = issue;
  if (issue.code !== "unrecognized_keys") return [{ path, message }];
  return issue.keys.map((key) => ({ path: [...path, key], message: fixForUnknown(key, path) }));
}
