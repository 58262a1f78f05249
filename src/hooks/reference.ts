import type { Life } from "../chat/life.js";
import type { Session } from "../store/store.js";
import type { Tx } from "../store/transaction.js";

/** A part of a document. It is nobody's message or record, so forgetting need not follow it. */
export interface Excerpt {
  file: string;
  /** The headings and the question that it stands under. */
  heading: string;
  text: string;
  /** When its file was read. */
  at: number;
}

export interface ReferenceQuery {
  text: string;
  /** What `nearest` gave for the text. */
  nearest?: readonly number[];
  limit: number;
  /** Somebody searches on purpose, so a weaker match will do. */
  isSearch?: boolean;
}

/** Documents that recall draws on besides memory. Each function keeps to those of one conversation. */
export interface Reference {
  /** False spares a turn the other two. */
  covers(session: Session, conversation: string, life: Life): Promise<boolean>;
  /** Runs outside a transaction, since it may compare many vectors. */
  nearest(store: Session, conversation: string, query: { model: string; vector: Float32Array }): Promise<number[]>;
  /** Best first, and only what matches well. */
  find(tx: Tx, conversation: string, query: ReferenceQuery): Promise<Excerpt[]>;
}

/** The one that has anything for this conversation. */
export async function referenceIn(tx: Tx, conversation: string, life: Life): Promise<Reference | undefined> {
  for (const { reference } of tx.features) if (await reference?.covers(tx, conversation, life)) return reference;
  return undefined;
}
