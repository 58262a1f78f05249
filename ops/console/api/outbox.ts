import { z } from "zod";
import { BUBBLE_STATES, findBubble, readableOf, requestProof, trailOf } from "../../../src/outbox/bubbles.js";
import { bubblesBefore, countByState } from "../../../src/outbox/listing.js";
import { resolveBubble, VERDICTS } from "../../../src/outbox/resolve.js";
import { Refusal } from "../../../src/refusal.js";
import type { Context } from "../context.js";
import { action, nothing, PAGE_SIZE, pageOf, read, whole } from "../route.js";

/** Only Bilibili's connector has `seekProof`. The config says which that is, since another process may run it. */
function canBeAsked({ home }: Context, conversation: string): boolean {
  return home.config.connectors.some(({ id, type }) => type === "bilibili" && conversation.startsWith(`${id}:`));
}

export const outboxApi = {
  "outbox/counts": read(nothing, ({ home }) => countByState(home.store)),

  "outbox/list": read(
    z.object({ state: z.enum([...BUBBLE_STATES, "all"]).default("all"), cursor: whole.optional() }),
    async (context, input) => {
      const bubbles = await bubblesBefore(context.home.store, input.state, input.cursor, PAGE_SIZE + 1);
      const rows = bubbles.map((bubble) => {
        const { id, conversation, title, kind, turn, state, createdAt, deadline, platformId } = bubble;
        const text = readableOf(bubble);
        const evidence = { trail: trailOf(bubble), canBeAsked: canBeAsked(context, conversation) };
        return { id, conversation, title, kind, turn, text, state, createdAt, deadline, platformId, ...evidence };
      });
      return pageOf(rows, ({ id }) => id);
    },
  ),

  /** Returns before the platform has answered. Proof, if there is any, settles the bubble. */
  "outbox/check": action(z.object({ id: whole }), (context, { id }) =>
    context.persona.run(async (tx) => {
      const bubble = await findBubble(tx, id);
      if (bubble?.state !== "unknown") throw new Refusal(`Bubble ${id} is not in doubt.`);
      if (!canBeAsked(context, bubble.conversation))
        throw new Refusal(`The platform of bubble ${id} cannot be asked whether it arrived. Look in the chat.`);
      await requestProof(tx, bubble);
    }),
  ),

  "outbox/resolve": action(z.object({ id: whole, verdict: z.enum(VERDICTS) }), ({ persona }, { id, verdict }) =>
    persona.run((tx) => resolveBubble(tx, id, verdict)),
  ),
};
