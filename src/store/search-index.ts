import type { Db } from "./store.js";

export interface IndexedDocument {
  id: number;
  /** Letters and digits only. */
  tokens: string[];
}

/** The one part of the store that has no portable SQL. It only finds ids: tokens and ranking are ours. */
export interface SearchIndex {
  add(db: Db, documents: readonly IndexedDocument[]): Promise<void>;
  /** Leaves none of their tokens behind. Ids that it lacks are ignored. */
  remove(db: Db, ids: readonly number[]): Promise<void>;
  /** The highest ids among the documents that have any of these tokens, or with `isPrefix` one that begins so. */
  find(db: Db, tokens: readonly string[], isPrefix: boolean, limit: number): Promise<number[]>;
}
