import type { Tx } from "../store/transaction.js";

export interface Media {
  bytes: Uint8Array;
  /** As in `image/png`. */
  type: string;
}

/** A picture or sticker that has been fetched and captioned. */
export interface Seen extends Media {
  conversation: string;
  message: number;
  speaker: string;
  isSticker: boolean;
  /** Of its bytes: SHA-256, in hex. */
  hash: string;
  caption: string;
}

export type OnSeen = (tx: Tx, seen: Seen) => Promise<void>;

export type Senses = object;
export type SenseSettings = object;
