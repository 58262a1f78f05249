import { z } from "zod";
import { t, UserError } from "../../../src/base/index.js";
import { listConnectors } from "../../../src/chat/index.js";
import { findBubble, readableOf, requestProof, resolveBubble, trailOf, VERDICTS } from "../../../src/outbox/index.js";
import { BUBBLE_STATES } from "../../../src/ports/index.js";
import { bubblesBefore, countByState } from "../../../src/reports/index.js";
import type { Session } from "../../../src/store/index.js";
import { action, nothing, PAGE_SIZE, pageOf, read, whole } from "../route.js";

/** Tells of a conversation whether its connector, in whichever process, can look for a bubble. */
async function askable(session: Session): Promise<(conversation: string) => boolean> {
  const able = (await listConnectors(session)).filter(({ seeksProof }) => seeksProof);
  return (conversation) => able.some(({ id }) => conversation.startsWith(`${id}:`));
}

export const outboxApi = {
  "outbox/counts": read(nothing, ({ home }) => countByState(home.store)),

  "outbox/list": read(
    z.object({ state: z.enum([...BUBBLE_STATES, "all"]).default("all"), cursor: whole.optional() }),
    async ({ home: { store } }, input) => {
      const canBeAsked = await askable(store);
      const bubbles = await bubblesBefore(store, input.state, input.cursor, PAGE_SIZE + 1);
      const rows = bubbles.map((bubble) => {
        const { id, conversation, title, kind, turn, state, createdAt, deadline, platformId } = bubble;
        const text = readableOf(bubble);
        const evidence = { trail: trailOf(bubble), canBeAsked: canBeAsked(conversation) };
        return { id, conversation, title, kind, turn, text, state, createdAt, deadline, platformId, ...evidence };
      });
      return pageOf(rows, ({ id }) => id);
    },
  ),

  /** Returns before the platform has answered. Proof, if there is any, settles the bubble. */
  "outbox/check": action(z.object({ id: whole }), ({ engine }, { id }) =>
    engine.run(async (tx) => {
      const bubble = await findBubble(tx, id);
      if (bubble?.state !== "unknown")
        throw new UserError(t(`消息 ${id} 的状态已不是“不确定”。`, `Bubble ${id} is not in doubt.`));
      if (!(await askable(tx))(bubble.conversation))
        throw new UserError(
          t(
            `无法向平台查询消息 ${id} 是否送达。请到聊天里看一下。`,
            `The platform of bubble ${id} cannot be asked whether it arrived. Look in the chat.`,
          ),
        );
      await requestProof(tx, bubble);
    }),
  ),

  "outbox/resolve": action(z.object({ id: whole, verdict: z.enum(VERDICTS) }), ({ engine }, { id, verdict }) =>
    engine.run((tx) => resolveBubble(tx, id, verdict)),
  ),
};
