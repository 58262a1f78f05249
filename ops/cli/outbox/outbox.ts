import { both } from "../../../config/wording.js";
import { type Text, t } from "../../../src/base/index.js";
import { listBubbles, readableOf, resolveBubble, trailOf, type Verdict } from "../../../src/outbox/index.js";
import { BUBBLE_STATES, type BubbleState } from "../../../src/ports/index.js";
import { engineOf, inHome } from "../../home/home.js";
import { print, printJson } from "../../home/language.js";
import { stamp } from "../terminal/printing.js";
import { wordFor } from "../terminal/words.js";

export function list(state: BubbleState | "all", { limit, json }: { limit: number; json?: boolean }): Promise<void> {
  return inHome(async ({ store, config }) => {
    const bubbles = (await listBubbles(store, state === "all" ? BUBBLE_STATES : [state], limit)).map((bubble) => {
      const { id, conversation, createdAt, platformId } = bubble;
      const text = readableOf(bubble);
      return { id, conversation, state: bubble.state, text, createdAt, platformId, trail: trailOf(bubble) };
    });
    if (json) return printJson(bubbles);
    if (bubbles.length === 0)
      return print(
        state === "all"
          ? t("发件箱是空的。", "The outbox is empty.")
          : t(`没有状态为“${wordFor(state).zh}”的消息。`, `No bubble is ${state}.`),
      );
    for (const bubble of bubbles) {
      print(both`${bubble.id}  ${wordFor(bubble.state)}  ${bubble.conversation}  ${JSON.stringify(bubble.text)}`);
      for (const step of bubble.trail) print(both`    ${stamp(step.at, config)}  ${wordFor(step.state)}: ${step.why}`);
    }
    if (state === "unknown")
      print(
        t(
          '\n请到聊天里看一下，再运行 "outbox resolve 编号 delivered"（已送达）、"drop"（放弃）或 "resend"（重发）。',
          '\nLook in the chat, then run "outbox resolve NUMBER delivered", "drop" or "resend".',
        ),
      );
  });
}

const DONE: Record<Verdict, Text> = {
  delivered: t("已标记为送达", "is marked as delivered"),
  drop: t("已放弃", "is given up"),
  resend: t(
    "会重发，前提是桥接程序在 outbox.deadlineMinutes 之内上线。发出之前，它仍算“不确定”",
    "will be sent again, if the bridge is online before outbox.deadlineMinutes have passed. Until it has gone, it stays unknown",
  ),
};

export function resolve(id: number, verdict: Verdict): Promise<void> {
  return inHome(async (home) => {
    await engineOf(home).run((tx) => resolveBubble(tx, id, verdict));
    print(t(`消息 ${id} ${DONE[verdict].zh}。`, `Bubble ${id} ${DONE[verdict]}.`));
  });
}
