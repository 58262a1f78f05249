import { z } from "zod";
import type { SpeakerId } from "../../src/base/index.js";
import { prefixOf } from "../../src/base/index.js";
import type { Chat } from "../../src/ports/index.js";

/** Much of this API is known only from field reports, so a field that is not essential may be absent or malformed. */
export const maybe = <T extends z.ZodType>(schema: T): z.ZodCatch<z.ZodOptional<T>> =>
  schema.optional().catch(undefined);

/** It becomes part of a path and of a conversation's id. */
export const openid = z.string().regex(/^[\w-]{1,128}$/);
export const opaqueId = z.string().min(1).max(512);

/** Text cut to one line of at most `max` characters. */
export function line(max: number): z.ZodType<string> {
  return z.string().transform((text) => prefixOf(text.replace(/[\p{Cc}\s]+/gu, " ").trim(), max));
}

const PLATFORM = "qq-official";

export function accountOf(appId: string): SpeakerId {
  return `${PLATFORM}:${appId}`;
}

/** An openid means something only to the app that it was given to, so a person is the pair. */
export function privateChat(appId: string, openid: string): Chat {
  return { kind: "private", peer: `${appId}-${openid}` };
}

export function toSpeaker(appId: string, openid: string): SpeakerId {
  return `${PLATFORM}:${privateChat(appId, openid).peer}`;
}

/** Undefined for a chat that is not this app's. */
export function openidOf(appId: string, { kind, peer }: Chat): string | undefined {
  if (kind === "group") return peer;
  return kind === "private" && peer.startsWith(`${appId}-`) ? peer.slice(appId.length + 1) : undefined;
}
