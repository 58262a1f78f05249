import { z } from "zod";
import { toUsage } from "../../../adapters/model/usage.js";
import { t, UserError, worded } from "../../../src/base/index.js";
import { findConversation, findTurn, getConversation } from "../../../src/chat/index.js";
import { explainTurn, heldState, listConversations, type Position, readTimeline } from "../../../src/reports/index.js";
import { retryTurns } from "../../../src/turn/index.js";
import { momentOf } from "../context.js";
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
    async (context, { q, cursor }) => {
      const moment = momentOf(context);
      const rows = [];
      for (const row of await listConversations(moment, q, cursor, PAGE_SIZE + 1))
        rows.push({ ...row, ...heldState(moment, await getConversation(moment, row.id)) });
      return pageOf(rows, () => cursor + PAGE_SIZE);
    },
  ),

  /** Newest first. */
  "conversations/transcript": read(
    z.object({ id: z.string().max(500), cursor: positionSchema.optional() }),
    async (context, { id, cursor }) => {
      const moment = momentOf(context);
      const conversation = await findConversation(moment, id);
      if (!conversation) throw new UserError(t("没有这个对话。", "There is no such conversation."));
      const { name } = moment.settings.persona;
      const entries = await readTimeline(moment, conversation, name, { before: cursor, limit: PAGE_SIZE + 1 });
      const page = pageOf(entries, ({ position }) => position.join("."));
      return { title: conversation.title, ...heldState(moment, conversation), ...page };
    },
  ),

  "conversations/turn": read(z.object({ id: whole }), async (context, { id }) => {
    const turn = await findTurn(context.home.store, id);
    if (!turn) throw new UserError(t("没有这个回合。", "There is no such turn."));
    const { calls, ...rest } = await explainTurn(momentOf(context), turn);
    return { ...rest, calls: calls.map((call) => ({ ...call, usage: toUsage(JSON.parse(call.usage ?? "null")) })) };
  }),

  "conversations/retry": action(z.object({ turn: whole }), async ({ engine }, { turn }) => {
    await engine.run((tx) => retryTurns(tx, turn));
  }),

  "conversations/forget": action(z.object({ message: whole }), forgetEverywhere),
};
