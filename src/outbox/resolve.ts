import { defineTexts, t, UserError } from "../base/text.js";
import { getConversation, limitsOf } from "../chat/conversations.js";
import { findMessage } from "../chat/messages.js";
import { clearAlert } from "../store/alerts.js";
import type { Tx } from "../store/transaction.js";
import { findBubble, moveBubble, resendCause, STATE_NAMES, unsentCopies, wordsToCopy } from "./bubbles.js";
import { enqueue } from "./enqueue.js";
import { deliver } from "./receipts.js";
import { openingOf } from "./windows.js";

const TEXTS = defineTexts("bubble", {
  vouched: t("你确认它已送达", "the operator saw it arrive"),
  dropped: t("你放弃了它", "the operator gave it up"),
  copied: (copy?: number) =>
    t(`你要求重发，消息 ${copy} 已排队`, `the operator asked to send it again, and bubble ${copy} was queued`),
});

export const VERDICTS = ["delivered", "drop", "resend"] as const;
export type Verdict = (typeof VERDICTS)[number];

/** The operator's word on an unknown bubble: the only way in which its text is ever sent again. */
export async function resolveBubble(tx: Tx, id: number, verdict: Verdict): Promise<void> {
  const bubble = await findBubble(tx, id);
  if (!bubble)
    throw new UserError(
      t(
        `发件箱里没有消息 ${id}。不确定的消息可用 "outbox list" 查看。`,
        `There is no bubble ${id}. "outbox list" shows those in doubt.`,
      ),
    );
  if (bubble.state !== "unknown")
    throw new UserError(
      t(
        `消息 ${id} 的状态是“${STATE_NAMES[bubble.state].zh}”。只有不确定的消息才能这样处理。`,
        `Bubble ${id} is ${bubble.state}. Only an unknown one can be resolved.`,
      ),
    );
  const conversation = await getConversation(tx, bubble.conversation);
  if (verdict === "delivered") return deliver(tx, conversation, bubble, null, TEXTS.vouched);
  const copies = await unsentCopies(tx, bubble);
  if (verdict === "drop") {
    for (const copy of copies.filter(({ state }) => state === "pending"))
      await moveBubble(tx, copy, "cancelled", TEXTS.dropped, { open: 0 });
    return moveBubble(tx, bubble, "failed", TEXTS.dropped);
  }
  if (copies[0])
    throw new UserError(
      t(
        `消息 ${id} 已经在等待重发，新的是消息 ${copies[0].id}。`,
        `Bubble ${id} is already waiting to be sent again, as bubble ${copies[0].id}.`,
      ),
    );
  if (bubble.text === "")
    throw new UserError(
      t(`消息 ${id} 已被遗忘，无法重发。`, `Bubble ${id} has been forgotten, so it cannot be sent again.`),
    );
  const opening = bubble.through === null ? null : await openingOf(tx, await findMessage(tx, bubble.through));
  if (!opening && limitsOf(conversation).needsWindow)
    throw new UserError(
      t(
        `已过平台的回复时限，消息 ${id} 无法重发。`,
        `The platform's time to reply has passed, so bubble ${id} cannot be sent again.`,
      ),
    );
  const [copy] = await enqueue(tx, conversation, {
    kind: bubble.kind === "notice" ? "notice" : "reply",
    turn: null,
    ordered: bubble.ordered ?? "asked",
    words: [wordsToCopy(bubble)],
    answers: [],
    begunAt: tx.now,
    // The operator takes it that the first did not go out, and so used no room.
    opening: opening && { ...opening, room: 1 },
  });
  await moveBubble(tx, bubble, "unknown", TEXTS.copied(copy), { open: 0 });
  await clearAlert(tx, resendCause(id));
}
