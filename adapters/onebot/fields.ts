import { z } from "zod";
import type { SpeakerId } from "../../src/base/index.js";
import { SECOND } from "../../src/base/index.js";
import { cleanName } from "../../src/chat/index.js";

const MAX_NAME = 64;
/** QQ draws these as a colour or a small picture. The payload is a few raw bytes, so a typed `<$100>` is not one. */
const NAME_CODE = /<[$%&][\p{Cc}\u00a0-\u01ff]\P{Script=Han}{0,4}>/gu;
/** As seconds this is the year 5138, and as milliseconds 1973. */
const SECONDS_END = 1e11;
const LAST_DATE = 8.64e15;

/** A field that may be absent or malformed without spoiling the rest of its frame. */
export function lenient<T extends z.ZodType>(schema: T): z.ZodCatch<z.ZodOptional<T>> {
  return schema.optional().catch(undefined);
}

/** A user or a group. Either form turns up anywhere, so all ids become strings. */
export const qqNumber = z.union([z.int().nonnegative(), z.string().regex(/^\d{1,15}$/)]).transform(String);
export const words = lenient(z.string());
export const messageId = z.union([z.int(), z.string().min(1).max(64)]).transform(String);
export const numeric = z.union([z.number(), z.string().min(1).transform(Number).pipe(z.number())]);
export const displayName = z.string().transform((name) => toLine(cleanName(name.replace(NAME_CODE, "")), MAX_NAME));
export const role = z.enum(["owner", "admin", "member"]);
export type Role = z.infer<typeof role>;

/** To epoch milliseconds, from seconds or from the milliseconds that NapCat falls back on. */
export const timestamp = numeric
  .transform((time) => Math.floor(time < SECONDS_END ? time * SECOND : time))
  .refine((time) => time >= 0 && time <= LAST_DATE);

export function toSpeaker(number: string): SpeakerId {
  return `qq:${number}`;
}

/** Undefined for a speaker of another platform. */
export function numberOf(speaker: SpeakerId): string | undefined {
  return /^qq:(\d+)$/.exec(speaker)?.[1];
}

/** One line of at most `max` characters, never cut inside a surrogate pair. */
export function toLine(text: string, max: number): string {
  const line = text
    .slice(0, 4 * max)
    .replace(/[\s\p{Cc}]+/gu, " ")
    .trim();
  return line.length <= max ? line : [...line].slice(0, max).join("");
}
