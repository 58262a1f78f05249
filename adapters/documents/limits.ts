export const MAX_FILE_MIB = 20;
/** A Word file is a zip archive. */
export const MAX_UNPACKED_MIB = 100;
export const MAX_PASSAGES = 5000;
export const MAX_SECONDS = 60;
export const MAX_HEAP_MIB = 512;

export type Reason =
  "encoding" | "empty" | "noText" | "password" | "oldWord" | "damaged" | "unpacked" | "passages" | "time" | "stopped";

/** Why a file gives no passages, as long as it stays as it is. */
export class Unreadable extends Error {
  constructor(
    readonly reason: Reason,
    detail = "",
  ) {
    super(detail);
  }
}
