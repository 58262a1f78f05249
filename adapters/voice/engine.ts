import type { Clock, CodedText } from "../../src/base/index.js";
import type { Failure, FailureKind, Log, Synthesis } from "../../src/ports/index.js";

export interface Reference {
  audio?: string;
  transcript: string;
  language?: string;
  voice?: string;
  instructions?: string;
}

export interface Preset {
  engine: string;
  /** For no emotion, or one that `emotions` lacks. */
  reference: Reference;
  emotions: Record<string, Reference>;
  language: string;
  speed: number;
  gptWeights?: string;
  sovitsWeights?: string;
}

export interface Ports {
  clock: Clock;
  log: Log;
  /** The home, from which paths on this machine start. */
  folder: string;
}

export interface Engine {
  /** Never rejects, and ends soon after `signal` does. */
  say(text: string, preset: Preset, reference: Reference, signal: AbortSignal): Promise<Synthesis>;
  close(): Promise<void>;
}

export interface Failed {
  status: number | null;
  failure: Failure;
}

/** The words are ours, as an engine's own may quote the text or a key. */
export function failed(kind: FailureKind, problem: CodedText, fix: CodedText, status: number | null = null): Failed {
  return { status, failure: { kind, problem, fix } };
}
