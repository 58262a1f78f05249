import type { Expression, ExpressionBuilder, SqlBool } from "kysely";
import type { SpeakerId } from "../base/segment.js";
import type { Audience } from "../chat/audience.js";
import type { Message } from "../chat/messages.js";
import type { Tables } from "../store/store.js";
import type { Change, Tx } from "../store/transaction.js";

/** Every table needs one, and a test fails for any that has none. */
export interface TableRule<Table extends keyof Tables> {
  /**
   * `impersonal`: it holds nobody's words or name, only ids, times and counts. `traced`: forgetting itself follows these
   * rows from message to answer to record. `with`: that table's rule erases these rows too.
   */
  forget: "impersonal" | "traced" | { with: keyof Tables } | ((tx: Tx, erased: Erased) => Promise<void>);
  /** Makes a backup's rows safe to run, now that the world has moved on. `kept`: they stand as they were. */
  restore: "kept" | Change<unknown>;
  /** The rows that a prompt for this audience may show. Without it, no prompt section can read the table. It may pass the ids to Kysely, but not look at them. */
  shownTo?(
    eb: ExpressionBuilder<Tables, Table>,
    audience: Pick<Audience, "conversations" | "speakers">,
  ): Expression<SqlBool>;
}

export type TableRules = { [Table in keyof Tables]?: TableRule<Table> };

export const IMPERSONAL = { forget: "impersonal", restore: "kept" } as const;

/** What one batch of a forgetting has taken. Most of it is empty in any one batch. */
export interface Erased {
  /** These come first, before anything newer than the forgetting is stored. The conversations go whole. */
  readonly people: readonly SpeakerId[];
  readonly conversations: readonly string[];
  /** The turns that were shown any of it, each with its conversation. They lose all that they kept for themselves. */
  readonly turns: ReadonlyMap<number, string>;
  /** Those of them that answered it. */
  readonly answers: ReadonlySet<number>;
  readonly records: ReadonlyMap<number, { conversation: string }>;
  readonly messages: ReadonlyMap<number, Pick<Message, "conversation" | "storedAt" | "own">>;
  /** These come last: forgotten people's private chats, whose ids must not be kept. */
  readonly removed: readonly string[];
  /** Whether a text that one of `turns` wrote repeats any of it. */
  repeats(turn: number, text: string): Promise<boolean>;
  includes(messages: readonly number[], records: readonly number[]): boolean;
}
