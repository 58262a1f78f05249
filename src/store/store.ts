import type { Generated, Kysely } from "kysely";
import { UserError } from "../user-error.js";
import type { SearchIndex } from "./search-index.js";

export type Db = Kysely<Tables>;

/** Anything that can run a query: the store itself, or a transaction. */
export interface Session {
  readonly db: Db;
}

export interface Store extends Session {
  /**
   * Runs `change` atomically and resolves once it is durable. Writes commit in the order of the calls, and wait out
   * another process's lock. `change` must await nothing but its own queries, and is run again if a connection is lost.
   */
  write<T>(change: (db: Db) => Promise<T>): Promise<T>;
  readonly index: SearchIndex;
  /** The one clock that all its processes go by, wherever they run. */
  now(): number;
  /** Removes erased text from its log files. False if it could not just now. */
  scrub(): Promise<boolean>;
  close(): Promise<void>;
}

/** The store could not write, as on a full disk. Nothing was changed, and the same write may work later. */
export class StoreUnavailable extends UserError {}

/** SQLite has no booleans. */
export type Flag = 0 | 1;

export type Numbered<Row> = Omit<Row, "id"> & { id: Generated<number> };

/** Every table. The module that owns one adds it here with `declare module`. Times are epoch milliseconds. */
export interface Tables {
  meta: { key: "version" | "id" | "unindexed"; value: string };
}

/** Every kind of work. A feature adds its own with `declare module`. */
export interface WorkKinds {
  decide: true;
  consolidate: true;
  outbox: true;
  proof: true;
  alert: true;
  index: true;
  embed: true;
  chores: true;
}

export type WorkKind = keyof WorkKinds;

/** Something owed. `lane` is the connector that it concerns. */
export interface Work {
  kind: WorkKind;
  key: string;
  lane: string;
}
