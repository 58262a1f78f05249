import type { Settings } from "../../settings.js";
import type { Axis } from "../axes.js";
import type { Document, EPISTEMICS } from "../records.js";
import { en } from "./en.js";
import { zh } from "./zh.js";

/** Our words in the snapshot and in consolidation's prompts. Arguments that people wrote arrive already quoted. */
export interface MemoryWording {
  documents: Record<Document, string>;
  epistemics: Record<(typeof EPISTEMICS)[number], string>;
  axes: Record<Axis, string>;
  authored: string;
  past: string;
  said: string;
  you: string;
  partial(length: number): string;
  corrected(text: string): string;
  mood(value: number): string;
  feeling(target: string, value: number, reasons: [mark: "bond" | "scar" | null, reason: string][]): string;
  traits(axes: string[]): string;
  formerly(speaker: string, names: string[]): string;
  waiting(count: number): string;

  /** Each must hold the word "json". */
  consolidationRules(name: string): string;
  assistantRules: string;
  headings: Record<"known" | "advice" | "sources", string>;
  moreContext(cursor: string, callsLeft: number): string;
  traceMissing: string;
}

export function memoryWordingFor({ language }: Settings["persona"]): MemoryWording {
  return { zh, en }[language];
}
