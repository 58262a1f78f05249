import { z } from "zod";
import { t, UserError } from "../../../../src/base/index.js";
import { getLife } from "../../../../src/chat/index.js";
import { recentChat } from "../../../../src/reports/index.js";
import type { Context } from "../../context.js";
import { action, nothing, PAGE_SIZE, read } from "../../route.js";

const OPERATOR = "you";

function conversationOf({ page }: Context): string {
  return `${page.id}:private:${OPERATOR}`;
}

export const chatApi = {
  /** Only the latest lines. The Conversations page has the rest. */
  "setup/chat": read(nothing, async (context) => {
    const { store } = context.home;
    const conversation = conversationOf(context);
    const isAsleep = (await getLife(store)).sleptAt !== null;
    return { conversation, isAsleep, ...(await recentChat(store, conversation, PAGE_SIZE)) };
  }),

  "setup/say": action(z.strictObject({ text: z.string().trim().min(1).max(4000) }), async (context, { text }) => {
    const newest = async (): Promise<number | undefined> =>
      (await recentChat(context.home.store, conversationOf(context), 1)).lines[0]?.id;
    const before = await newest();
    await context.page.type({ chat: { kind: "private", peer: OPERATOR }, speaker: OPERATOR, text });
    // A connector that is not running, as during a restart, takes a line without a word.
    if ((await newest()) === before)
      throw new UserError(
        t("消息没有被接收。请稍后再发一次。", "The message was not taken. Send it again in a moment."),
      );
  }),
};
