import { z } from "zod";
import type { Echo, Outgoing, SendOutcome } from "../../../src/connector/port.js";
import { digits } from "../fields.js";
import type { Answer } from "../surface.js";
import { opaqueId, words } from "./events.js";
import { extra } from "./room-commands.js";

export const MUTED = 1003;

const TOO_FAST: SendOutcome = { kind: "not_sent", reason: "danmaku were sent too quickly" };
const BY_CODE = new Map<number, SendOutcome>([
  [10030, TOO_FAST],
  [10031, TOO_FAST],
  [1003212, { kind: "refused", reason: "it is too long for this room" }],
  [MUTED, { kind: "refused", reason: "the account is muted in this room" }],
]);
/** These come with code 0. Reasons are our own words, as the platform's may quote the message. */
const BY_MESSAGE = new Map<string, SendOutcome>([
  ["msg in 1s", TOO_FAST],
  ["msg repeat", { kind: "unknown", reason: "it was turned down as a repeat, so an earlier try may have arrived" }],
  ["f", { kind: "refused", reason: "a word filter hid it, probably the site's" }],
  ["k", { kind: "refused", reason: "a word filter hid it, probably the room's" }],
  // Elsewhere on the site this is the word for success, so it cannot be taken for a refusal.
  ["0", { kind: "unknown", reason: "the answer proves nothing" }],
]);

const receipt = z.object({ mode_info: extra });

export function judgeDanmaku({ code, message, data }: Answer): SendOutcome {
  if (code !== 0) return BY_CODE.get(code) ?? { kind: "unknown", reason: `the answer proves nothing (code ${code})` };
  if (message !== "") return BY_MESSAGE.get(message) ?? { kind: "refused", reason: "the room did not show it" };
  return { kind: "sent", platformId: receipt.safeParse(data).data?.mode_info.id_str ?? null };
}

const beijingTime = z
  .string()
  .transform((text) => Date.parse(`${text.replace(" ", "T")}+08:00`))
  .pipe(z.number());
const row = z.object({ uid: digits, text: words, id_str: opaqueId, timeline: beijingTime });
const rows = z.array(row.nullable().catch(null)).catch([]);
const history = z.object({ room: rows, admin: rows });

/** The account's danmaku with a bubble's words in a room's recent history. The host judges which, if any, is proof. */
export function echoesIn(data: unknown, uid: string, { chat, text }: Outgoing, since: number): Echo[] {
  const { room = [], admin = [] } = history.safeParse(data).data ?? {};
  return [...room, ...admin].flatMap((row): Echo[] => {
    if (row?.uid !== uid || row.timeline < since || row.text.trim() !== toOneLine(text)) return [];
    const segments: Echo["segments"] = [{ kind: "text", text: row.text }];
    return [{ chat, platformId: row.id_str, sentAt: row.timeline, segments, fromHistory: true }];
  });
}

/** A danmaku has no line breaks. */
export function toOneLine(text: string): string {
  return text.replace(/\s+/g, " ").trim();
}
