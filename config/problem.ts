import { UserError } from "../src/user-error.js";
import type { Path } from "./path.js";

export interface Problem {
  line?: number;
  path?: Path;
  /** What is wrong and how to fix it. Never quotes the file, where any value may be a secret. */
  message: string;
}

/** A slip can turn a secret into a key, as in `{ token:abc123 }`, so only what reads as a word is shown. */
function showKey(key: PropertyKey): string {
  if (typeof key === "number") return `[${key}]`;
  return /^[\p{L}_]{1,24}$/u.test(String(key)) ? `.${String(key)}` : ".…";
}

export function showProblem({ line, path = [], message }: Problem): string {
  const place = [line && `line ${line}`, path.map(showKey).join("").replace(/^\./, "")].filter(Boolean).join(", ");
  return place ? `${place}: ${message}` : message;
}

/** The operator's mistake, not a bug: print its message, without a stack. */
export class ConfigError extends UserError {
  override readonly name = "ConfigError";
  readonly problems: readonly Problem[];

  constructor(file: string, problems: readonly Problem[]) {
    const lines = new Set(problems.toSorted((a, b) => (a.line ?? 0) - (b.line ?? 0)).map(showProblem));
    super([`${file} has ${lines.size === 1 ? "a problem" : `${lines.size} problems`}:`, ...lines].join("\n  "));
    this.problems = problems;
  }
}
