import type { CodedText } from "../base/text.js";

export const PURPOSES = ["control", "reply", "consolidation", "memory_assistant", "day"] as const;
export type Purpose = (typeof PURPOSES)[number];

export type TurnKind = "visitor" | "owner" | "self";

export interface PromptMessage {
  role: "system" | "user";
  content: string;
}

/** Money per million tokens, in whatever currency the operator pays. */
export interface Prices {
  input: number;
  cachedInput: number;
  output: number;
}

/** One model at one address with one key. */
export interface Endpoint {
  /** Changes with the address, the model or the key, so that correcting any of them lifts a pause. Not a secret. */
  id: string;
  /** Changes with any of its settings that could mend a failed call. */
  revision?: string;
  /** For people: the model's name. */
  name: string;
  maxInputTokens: number;
  maxOutputTokens: number;
  prices?: Prices;
}

export interface ModelRequest {
  endpoint: Endpoint;
  purpose: Purpose;
  turn?: TurnKind;
  /** The same for each call of a turn, also after a restart. */
  turnId?: number;
  messages: PromptMessage[];
  signal: AbortSignal;
}

export interface Usage {
  /** The provider's `usage`, untouched. */
  raw: unknown;
  /** Null where the provider did not say. `cachedInput` is a share of `input`. */
  input: number | null;
  cachedInput: number | null;
  /** The share of `input` that was written to the provider's cache, which costs more. */
  cacheWrites?: number;
  output: number | null;
}

export type FailureKind =
  /** Refused before any work: no connection, a rate limit, overload. Not billed. */
  | "busy"
  /** A bad key, an empty balance or a used-up quota. Not billed, and soon retrying does not help. */
  | "locked_out"
  /** The request itself is wrong, so it must not be repeated unchanged. Not billed. */
  | "bad_request"
  | "moderation"
  /** A timeout, a reset, a cut-off or malformed answer. May have been billed. */
  | "broken";

export interface Failure {
  kind: FailureKind;
  /** For the operator and the log: free of keys, account names and anything that was said. */
  problem: CodedText;
  fix: CodedText;
  retryAfterMs?: number;
}

/** `text` is the whole content of a finished answer; it may still hold inline thinking or a code fence. */
export type Completion = { status: number | null; usage: Usage | null } & (
  | { text: string }
  | { failure: Failure }
  | Deferred
);

/** A host has queued the decision, and will bring it later. */
export interface Deferred {
  deferred: true;
}

export type Embedded = { status: number | null; usage: Usage | null } & (
  | { vectors: number[][] }
  | { failure: Failure }
);

export interface Embedder {
  endpoint: Endpoint;
  /** One request, which never rejects. The vectors are in the order of the texts. */
  embed(texts: string[], signal: AbortSignal): Promise<Embedded>;
}

export interface Model {
  /** Undefined while no embedding model is set. */
  embedder?(): Embedder | undefined;
  /** The endpoints to try for a purpose, first choice first. Empty while no model is set. */
  route(purpose: Purpose): readonly Endpoint[];
  /** Sends exactly one request and never rejects. Retries, fallbacks and budgets are the caller's. */
  complete(request: ModelRequest): Promise<Completion>;
}

/** Reads the whole of a host's original. Null if the host no longer has it; undefined if reading failed. */
export type TraceReader = (locator: string, message: number, signal: AbortSignal) => Promise<string | null | undefined>;
