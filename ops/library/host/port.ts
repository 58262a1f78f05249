import type { PendingGroup } from "../../../src/life/index.js";
import type { PromptMessage, Purpose, TurnKind } from "../../../src/ports/index.js";
import type { Delivery } from "./deliveries.js";
import type { TurnContext } from "./turns.js";

type Eventually<T> = T | Promise<T>;

/** A time is ISO 8601 or relative, as in `+20m`. An omitted plan stays, null clears it, and a given one replaces it. */
export interface Decision {
  replyPlan?: {
    action: "reply" | "wait" | "listen";
    replyAt?: string;
    recheckOn?: ("new_message" | "environment_change" | "explicit_wake")[];
    reason?: string;
  } | null;
  say?: (string | { text: string; quote?: string; mention?: string[] })[];
  /** They need `acts: true` in the config. */
  acts?: (
    | { react: string; face: string }
    | { poke: string }
    | { repeat: string }
    | { withdraw: string }
    | { face: string }
  )[];
  nextCheckAt?: string | null;
  note?: string | null;
  sleepPlan?: {
    action: "sleep" | "wake" | "continue";
    wakeCondition?: "at_time" | "consolidation_complete" | "explicit_wake";
    wakeAt?: string;
  } | null;
  attention?: { observeChannelIds?: string[]; targetPersonIds?: string[] } | null;
  retrievePlan?: { query: string; asOf?: string; past?: boolean } | null;
  identityPlan?: { action?: "new" | "associate" | "unknown"; speaker?: string; name?: string; sameAs?: string };
  consolidationPlan?: { action: "run" | "defer"; targetPersonIds?: string[] };
  observe?: string | string[];
  tools?: { name: string; arguments?: unknown }[];
  diary?: string;
  feelings?: { target: string; value: number; reason: string; lasting?: boolean }[];
  tend?: { action: string; target: string; reason: string }[];
  visit?: { conversation: string; reason?: string }[];
}

export interface ModelPort {
  /** The largest prompt, in estimated tokens. By default 16,000. */
  maxInputTokens?: number;
  /** By default 2,000. */
  maxOutputTokens?: number;
  /**
   * Makes one call. Its text must hold the JSON that the prompt asks for. `usage` is stored as given, and read for
   * `prompt_tokens` and `completion_tokens`. A call that throws is taken as billed, so it is not repeated unasked.
   */
  complete(request: {
    purpose: Purpose;
    turn?: TurnKind;
    messages: PromptMessage[];
    requestId: string;
    maxOutputTokens: number;
    signal: AbortSignal;
  }): Eventually<string | { text: string; usage?: unknown } | { decision: Decision; usage?: unknown }>;
}

export type Receipt =
  | { status: "delivered"; receiptId: string }
  /** It may arrive. It stays unknown until `acknowledgeDelivery` or `reconcileDelivery` settles it. */
  | { status: "submitted" | "unknown" }
  /** Proved not sent. Only a `not_sent` from `deliver` itself is tried again; otherwise the delivery has failed. */
  | { status: "not_sent" | "refused" };

/** A callback that throws is reported to `onError`. Those that may repeat after a crash carry an id to tell by. */
export interface Host {
  /** Takes the place of the model's `control` call. After `{ queued: true }`, bring the decision to `decide`. */
  requestDecision?(
    request: TurnContext & { controlId: string; messages: PromptMessage[]; signal: AbortSignal },
  ): Eventually<{ decision: Decision } | { queued: true }>;
  /** Makes one attempt. A throw counts as unknown. */
  deliver?(delivery: Delivery): Eventually<Receipt>;
  /** With `acts: true` in the config, the acts that `deliver` can do, by default all, and the faces that it knows. */
  acts?: { names?: readonly ("react" | "poke" | "repeat" | "withdraw" | "face")[]; faces?: readonly string[] };
  /** Looks for proof of a delivery in doubt, at `open` and `handleDue`. */
  reconcileDelivery?(delivery: Delivery): Eventually<Receipt | null>;
  /** Tries to withdraw a proactive delivery in doubt, at `stopProactive`. Say `cancelled` only if it will never arrive. */
  cancelDelivery?(delivery: Delivery): Eventually<{ status: "cancelled" | "unknown" }>;
  /** After `{ status: "queued" }` it is repeated at each `open`, until `acknowledgeWake`. */
  onWake?(wake: {
    wakeId: string;
    groups: PendingGroup[];
  }): Eventually<{ status?: "queued" | "accepted" } | undefined> | Eventually<void>;
  onDecision?(decision: Decision, context: TurnContext & { decisionId: string }): Eventually<unknown>;
  /** A decision has named someone, or suggested that two speakers are one. */
  onIdentity?(
    identity: NonNullable<Decision["identityPlan"]>,
    context: TurnContext & { decisionId: string },
  ): Eventually<unknown>;
  /** Gives consolidation the fuller original of a message that was accepted with a `trace`, up to 25 pages. */
  readTrace?(
    locator: string,
    page: { eventId: number; cursor: string | undefined; maxChars: number },
  ): Eventually<string | { available: boolean; text?: string; nextCursor?: string | null; truncated?: boolean }>;
  /** Also hears of each alert, such as a cap that was reached. */
  onError?(error: Error): void;
}
