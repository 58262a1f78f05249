import { z } from "zod";
import { toUsage } from "../../../adapters/model/usage.js";
import { t, UserError, worded } from "../../../src/base/index.js";
import { findConversation, findTurn, getConversation } from "../../../src/chat/index.js";
import {
  explainTurn,
  findSaid,
  heldState,
  listConversations,
  type Position,
  positionBeyond,
  positionOf,
  readTimeline,
} from "../../../src/reports/index.js";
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

  /** Newest first. Without a cursor it is the latest page, or the one around a `message`, `bubble` or `turn`. */
  "conversations/transcript": read(
    z.object({
      id: z.string().max(500),
      cursor: positionSchema.optional(),
      message: whole.optional(),
      bubble: whole.optional(),
      turn: whole.optional(),
    }),
    async (context, { id, cursor, ...landmark }) => {
      const moment = momentOf(context);
      const conversation = await findConversation(moment, id);
      if (!conversation) throw new UserError(t("没有这个对话。", "There is no such conversation."));
      const { name } = moment.settings.persona;
      const focus = await positionOf(moment, id, landmark);
      const before = cursor ?? (focus && (await positionBeyond(moment, id, focus, PAGE_SIZE / 3)));
      const entries = await readTimeline(moment, conversation, name, { before, limit: PAGE_SIZE + 1 });
      const page = pageOf(entries, ({ position }) => position.join("."));
      const later = before && (await positionBeyond(moment, id, before, PAGE_SIZE - 1));
      return {
        title: conversation.title,
        ...heldState(moment, conversation),
        ...page,
        focus: focus?.join(".") ?? null,
        isLatest: !before,
        /** The cursor of the next later page, unless that is the latest. */
        later: later?.join(".") ?? null,
      };
    },
  ),

  "conversations/search": read(
    z.object({ id: z.string().max(500), q: z.string().trim().max(200), cursor: whole.default(0) }),
    ({ home }, { id, q, cursor }) => findSaid(home.store, id, q, cursor, PAGE_SIZE),
  ),

  "conversations/turn": read(z.object({ id: whole }), async (context, { id }) => {
    const turn = await findTurn(context.home.store, id);
    if (!turn) throw new UserError(t("没有这个回合。", "There is no such turn."));
    const { calls, ...rest } = await explainTurn(momentOf(context), turn);
    return { ...rest, calls: calls.map((call) => ({ ...call, usage: toUsage(JSON.parse(call.usage ?? "null")) })) };
  }),

  "conversations/retry": action(z.object({ turn: whole }), async ({ engine }, { turn }) => {
    await engine.run(async (tx) => {
      if ((await findTurn(tx, turn))?.state !== "failed")
        throw new UserError(t(`回合 ${turn} 现在不是失败的回合。`, `Turn ${turn} is not a failed turn.`));
      await retryTurns(tx, turn);
    });
  }),

  "conversations/forget": action(z.object({ message: whole }), forgetEverywhere),
};
