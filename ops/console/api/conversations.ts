import { z } from "zod";
import { toUsage } from "../../../adapters/model/usage.js";
import { type Position, readChronicle } from "../../../src/inbox/chronicle.js";
import { findConversation } from "../../../src/inbox/conversations.js";
import { listConversations } from "../../../src/inbox/directory.js";
import { t, worded } from "../../../src/text.js";
import { explainTurn } from "../../../src/turn/explain.js";
import { retryTurns } from "../../../src/turn/retry.js";
import { findTurn } from "../../../src/turn/turns.js";
import { UserError } from "../../../src/user-error.js";
import { action, PAGE_SIZE, pageOf, read, whole } from "../route.js";
import { forgetEverywhere } from "./memory.js";

const positionSchema = z
  .string()
  .regex(/^-?\d{1,16}\.\d\.\d{1,16}$/, {
    error: worded(t("请填上一页的 `next`", "give the `next` of the page before")),
  })
  .transform((cursor) => cursor.split(".").map(Number) as Position);

export const conversationsApi = {
  "conversations/list": read(
    z.object({ q: z.string().trim().max(200).default(""), cursor: whole.default(0) }),
    async ({ home }, { q, cursor }) =>
      pageOf(await listConversations(home.store, q, cursor, PAGE_SIZE + 1), () => cursor + PAGE_SIZE),
  ),

  /** Newest first. */
  "conversations/transcript": read(
    z.object({ id: z.string().max(500), cursor: positionSchema.optional() }),
    async ({ home, persona }, { id, cursor }) => {
      const conversation = await findConversation(home.store, id);
      if (!conversation) throw new UserError(t("没有这个对话。", "There is no such conversation."));
      const { name } = persona.settings.persona;
      const entries = await readChronicle(home.store, conversation, name, { before: cursor, limit: PAGE_SIZE + 1 });
      return { title: conversation.title, ...pageOf(entries, ({ position }) => position.join(".")) };
    },
  ),

  "conversations/turn": read(z.object({ id: whole }), async ({ home, persona, clock }, { id }) => {
    const turn = await findTurn(home.store, id);
    if (!turn) throw new UserError(t("没有这个回合。", "There is no such turn."));
    const { calls, ...rest } = await explainTurn(home.store, turn, { now: clock.now(), settings: persona.settings });
    return { ...rest, calls: calls.map((call) => ({ ...call, usage: toUsage(JSON.parse(call.usage ?? "null")) })) };
  }),

  "conversations/retry": action(z.object({ turn: whole }), async ({ persona }, { turn }) => {
    await persona.run((tx) => retryTurns(tx, turn));
  }),

  "conversations/forget": action(z.object({ message: whole }), forgetEverywhere),
};
