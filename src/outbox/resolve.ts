import { getConversation, limitsOf } from "../inbox/conversations.js";
import { findMessage } from "../inbox/messages.js";
import type { Tx } from "../store/transaction.js";
import { UserError } from "../user-error.js";
import { findBubble, move } from "./bubbles.js";
import { enqueue } from "./enqueue.js";
import { deliver } from "./receipts.js";
import { openingOf } from "./windows.js";

export const VERDICTS = ["delivered", "drop", "resend"] as const;
export type Verdict = (typeof VERDICTS)[number];

/** The operator's word on an unknown bubble: the only way in which its text is ever sent again. */
export async function resolveBubble(tx: Tx, id: number, verdict: Verdict): Promise<void> {
  const bubble = await findBubble(tx, id);
  if (!bubble) throw new UserError(`There is no bubble ${id}. "outbox list" shows those in doubt.`);
  if (bubble.state !== "unknown")
    throw new UserError(`Bubble ${id} is ${bubble.state}. Only an unknown one can be resolved.`);
  const conversation = await getConversation(tx, bubble.conversation);
  if (verdict === "delivered") return deliver(tx, conversation, bubble, null, "the operator saw it arrive");
  if (verdict === "drop") return move(tx, bubble, "failed", "the operator gave it up");
  if (bubble.text === "") throw new UserError(`Bubble ${id} has been forgotten, so it cannot be sent again.`);
  const words = [
    {
      text: bubble.text,
      quotes: bubble.quotes,
      mentions: JSON.parse(bubble.mentions),
      sticker: bubble.sticker ?? undefined,
      voice: bubble.voice === 1,
      emotion: bubble.emotion ?? undefined,
      gesture: bubble.gesture ?? undefined,
    },
  ];
  const opening = bubble.through === null ? null : await openingOf(tx, await findMessage(tx, bubble.through));
  if (!opening && limitsOf(conversation).needsWindow)
    throw new UserError(`The platform's time to reply has passed, so bubble ${id} cannot be sent again.`);
  const [again] = await enqueue(tx, conversation, {
    kind: bubble.kind === "notice" ? "notice" : "reply",
    turn: null,
    words,
    answers: [],
    begunAt: tx.now,
    // The operator takes it that the first did not go out, and so used no room.
    opening: opening && { ...opening, room: 1 },
  });
  await move(tx, bubble, "failed", `the operator sent it again, as bubble ${again}`, { open: 0 });
}
