import type { RejectedPlan } from "../../src/chat/index.js";
import type { PromptMessage } from "../../src/ports/index.js";
import type { PendingEvent, PendingPage } from "./host/pages.js";

export interface Accepted {
  status: "pending" | "context" | "command" | "recalled" | "duplicate" | "ignored";
  conversation: string;
  /** Null if nothing was stored. */
  eventId: number | null;
}

export interface Decided {
  decisionId: string;
  deliveryIds: string[];
  /** The parts that were not carried out. The rest stands. */
  refused: { field: RefusedField; why: RejectedPlan["why"] }[];
}

export interface Composed {
  messages: PromptMessage[];
  pending: PendingEvent[];
  pendingPage: PendingPage;
  tokens: number;
  tokenAccounting: "utf8_bytes_estimate";
}

type RefusedField =
  | ("replyPlan" | "say" | "sticker" | "nextCheckAt" | "sleepPlan" | "attention" | "visit" | "tools")
  | ("retrievePlan" | "identityPlan" | "consolidationPlan" | "observe" | "feelings" | "tend");
