import { sql } from "kysely";
import { MINUTE, SECOND } from "../base/clock.js";
import { type Segment, textOf } from "../base/segment.js";
import { fingerprintOf } from "../chat/duplicates.js";
import { type Message, segmentsOf } from "../chat/messages.js";
import { PROOF_WINDOW_MS } from "../chat/tombstones.js";
import { statement } from "../store/statement.js";
import type { Tx } from "../store/transaction.js";
import { actOf, type Bubble, mediaKindOf } from "./bubbles.js";

/** A history row has only the platform's clock, in whole seconds. */
export const CLOCK_SLACK_MS = 2 * SECOND;
/** Shorter, since any sticker or voice that the account's owner sends by hand looks the same. */
const WORDLESS_WINDOW_MS = 2 * MINUTE;

/** A bubble as the history holds it, and the fingerprint that its echo will have. */
export function historyOf(bubble: Bubble): { segments: Segment[]; fingerprint: string } {
  const { text } = bubble;
  const [media, act] = [mediaKindOf(bubble), actOf(bubble)];
  const mentions: Segment[] = JSON.parse(bubble.mentions).map((speaker: string) => ({ kind: "mention", speaker }));
  if (media === null || act) {
    const segments: Segment[] = act ? [act.line, ...mentions] : [...mentions, { kind: "text", text }];
    return { segments, fingerprint: fingerprintOf(segments) };
  }
  const bare = { kind: "media", media } as const;
  const segments: Segment[] = media === "voice" ? [bare, { kind: "text", text }] : [{ ...bare, label: text }];
  return { segments, fingerprint: fingerprintOf([bare]) };
}

/** Whether an echo may be that of a bubble: by its words, or where it has none, by its kind and time. */
export function couldBe(echo: Message, bubble: Bubble): boolean {
  const submittedAt = bubble.submittedAt ?? 0;
  if (bubble.text === "" || echo.storedAt < submittedAt || echo.at < submittedAt - CLOCK_SLACK_MS) return false;
  if (mediaKindOf(bubble))
    return echo.fingerprint === historyOf(bubble).fingerprint && echo.at <= submittedAt + WORDLESS_WINDOW_MS;
  return hasWords(echo, bubble.text);
}

/** Platforms rewrite line ends and pad mentions. */
export function hasWords(echo: Message, text: string): boolean {
  return textOf(segmentsOf(echo)).replace(/\s+/g, "") === text.replace(/\s+/g, "");
}

const unclaimed = statement((db, args: { conversation: string; from: number; to: number }) =>
  db
    .selectFrom("messages")
    .selectAll()
    .where("conversation", "=", args.conversation)
    .where((eb) => eb.between("at", args.from, args.to))
    .where("own", "=", sql.lit(1))
    .where("bubble", "is", null)
    .orderBy("at"),
);

/** The echoes that may be this bubble's and that no other has claimed, oldest first. */
export async function echoesLike(tx: Tx, bubble: Bubble): Promise<Message[]> {
  const submittedAt = bubble.submittedAt ?? 0;
  const window = { from: submittedAt - CLOCK_SLACK_MS, to: submittedAt + PROOF_WINDOW_MS };
  return (await unclaimed(tx, { conversation: bubble.conversation, ...window })).filter((echo) =>
    couldBe(echo, bubble),
  );
}
