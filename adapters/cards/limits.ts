import { t } from "../../src/base/index.js";

export const MIB = 1024 * 1024;
export const MAX_FILE_MIB = 32;
/** An archive also holds the character's pictures and sounds, which are never unpacked. */
export const MAX_ARCHIVE_MIB = 256;
/** A card's JSON, once unpacked. */
export const MAX_JSON_MIB = 32;
/** The part of that JSON which is read. */
export const MAX_CARD_MIB = 2;

export const UNPACKS_TOO_LARGE = t(
  `角色卡解压后超过了 ${MAX_JSON_MIB} MiB。`,
  `its card unpacks to over ${MAX_JSON_MIB} MiB.`,
);
