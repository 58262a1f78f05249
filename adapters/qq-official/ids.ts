import type { SpeakerId } from "../../src/base/index.js";
import type { Chat } from "../../src/ports/index.js";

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

export function keyOf({ kind, peer }: Chat): string {
  return `${kind}:${peer}`;
}
