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
  /** The rows that a prompt for this audience may show. Without it, no prompt section can read the table. */
  shownTo?(eb: ExpressionBuilder<Tables, Table>, audience: Audience): Expression<SqlBool>;
}

export type TableRules = { [Table in keyof Tables]?: TableRule<Table> };

export const IMPERSONAL = { forget: "impersonal", restore: "kept" } as const;

/** What one act of forgetting has taken. */
export interface Erased {
  /** It covers what was stored up to this time, which is in the past when a restore does it again. */
  readonly at: number;
  /** When the oldest of it was stored. */
  readonly since: number;
  readonly people: ReadonlySet<SpeakerId>;
  /** Those that go whole. */
  readonly conversations: ReadonlySet<string>;
  readonly messages: ReadonlyMap<number, Pick<Message, "conversation" | "storedAt" | "own">>;
  readonly records: ReadonlyMap<number, { conversation: string }>;
  /** The turns whose decisions have gone so far, each with its conversation. */
  readonly turns: ReadonlyMap<number, string>;
  /** The conversations in which any of it may have been shown. */
  readonly places: ReadonlySet<string>;
  includes(messages: readonly number[], records: readonly number[]): boolean;
  /** Whether a turn answered or recalled any of it, and so may have repeated it. If so, its decision goes too. */
  taints(turn: number): Promise<boolean>;
}
