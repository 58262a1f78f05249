import { z } from "zod";
import { type Text, t, UserError } from "../../../src/base/index.js";
import { type ChatConversation, chattinessIn, findConversation, isChat } from "../../../src/chat/index.js";
import {
  block,
  clear,
  drop,
  endOf,
  look,
  quiet,
  say,
  send,
  setChattiness,
  setQuietHours,
  setTrial,
  withdrawLast,
} from "../../../src/features/reins/index.js";
import {
  allBlocks,
  countDrafts,
  draftsBefore,
  draftsByChat,
  heldState,
  latestNameOf,
  spendingIn,
} from "../../../src/reports/index.js";
import type { Session, Tx } from "../../../src/store/index.js";
import { momentOf } from "../context.js";
import { action, nothing, PAGE_SIZE, pageOf, type Route, read, whole } from "../route.js";

const COST_DAYS = 30;

const chatId = z.string().max(500);
const ofChat = z.object({ id: chatId });
/** As in `1h` or `forever`. */
const span = z.string().max(20);
const speaker = z.string().trim().max(200);

async function chatWith(session: Session, id: string): Promise<ChatConversation> {
  const conversation = await findConversation(session, id);
  if (conversation && isChat(conversation)) return conversation;
  throw new UserError(t("没有这个对话。", "There is no such conversation."));
}

/** Its `outcome` is what an owner would be told in a chat. */
export function control<Schema extends z.ZodType>(
  schema: Schema,
  run: (tx: Tx, input: z.output<Schema>) => Promise<Text>,
): Route<"POST", Schema, { outcome: Text }> {
  return action(schema, async ({ engine }, input) => ({ outcome: await engine.run((tx) => run(tx, input)) }));
}

function chatControl<Schema extends z.ZodType<{ id: string }>>(
  schema: Schema,
  run: (tx: Tx, chat: ChatConversation, input: z.output<Schema>) => Promise<Text>,
): Route<"POST", Schema, { outcome: Text }> {
  return control(schema, async (tx, input) => run(tx, await chatWith(tx, input.id), input));
}

export const reinsApi = {
  "drafts/counts": read(nothing, async (context) => ({
    chats: await draftsByChat(momentOf(context)),
    caught: await countDrafts(momentOf(context), { heldBy: "filter" }),
  })),
  /** Newest first. `newer` counts those that come before this page. */
  "drafts/list": read(
    z.object({
      conversation: chatId.optional(),
      heldBy: z.enum(["trial", "filter"]).optional(),
      cursor: whole.default(Number.MAX_SAFE_INTEGER),
    }),
    async (context, { cursor, ...choice }) => ({
      ...pageOf(await draftsBefore(momentOf(context), choice, cursor, PAGE_SIZE + 1), ({ id }) => id),
      newer: await countDrafts(momentOf(context), choice, cursor),
    }),
  ),
  "drafts/send": control(
    z.object({ id: whole, text: z.string().optional(), isConfirmed: z.boolean().optional() }),
    (tx, { id, ...how }) => send(tx, id, how),
  ),
  "drafts/drop": control(z.object({ id: whole }), (tx, { id }) => drop(tx, id)),

  /** A chat's own `chattiness` and `quietHours` are null while the config's apply. */
  "chat/show": read(ofChat, async (context, { id }) => {
    const moment = momentOf(context);
    const { settings } = moment;
    const chat = await chatWith(moment, id);
    const { kind, title, chattiness, quietHours } = chat;
    return {
      ...heldState(moment, chat),
      kind,
      title,
      drafts: await countDrafts(moment, { conversation: id }),
      chattiness,
      quietHours,
      configured: {
        chattiness: chattinessIn(settings, { ...chat, chattiness: null }),
        quietHours: settings.life.quietHours,
      },
    };
  }),
  /** `share` is the most that it may use in a day, in each unit that has a cap. */
  "chat/cost": read(ofChat, async (context, { id }) => {
    const moment = momentOf(context);
    const { tokensPerDay, costPerDay, conversationShare } = moment.settings.budget;
    return {
      ...(await spendingIn(moment, id, COST_DAYS)),
      span: COST_DAYS,
      share: {
        tokens: tokensPerDay && tokensPerDay * conversationShare,
        cost: costPerDay && costPerDay * conversationShare,
      },
    };
  }),
  "chat/trial": chatControl(ofChat.extend({ isOn: z.boolean() }), (tx, chat, { isOn }) => setTrial(tx, chat, isOn)),
  "chat/quiet": chatControl(ofChat.extend({ span }), (tx, chat, { span }) => quiet(tx, chat, endOf(span, tx.now))),
  "chat/unquiet": chatControl(ofChat, (tx, chat) => quiet(tx, chat, 0)),
  "chat/say": chatControl(ofChat.extend({ text: z.string().trim() }), (tx, chat, { text }) => say(tx, chat, text)),
  "chat/withdraw": chatControl(ofChat, (tx, chat) => withdrawLast(tx, chat)),
  "chat/clear": chatControl(ofChat, clear),
  "chat/look": chatControl(ofChat, look),
  "chat/chattiness": chatControl(ofChat.extend({ chattiness: z.number().nullable() }), (tx, chat, { chattiness }) =>
    setChattiness(tx, chat, chattiness),
  ),
  "chat/hours": chatControl(ofChat.extend({ hours: z.string().max(40).nullable() }), (tx, chat, { hours }) =>
    setQuietHours(tx, chat, hours),
  ),

  /** `until` is null for one whom the config blocks. */
  "people/blocked": read(z.object({ cursor: whole.default(0) }), async (context, { cursor }) => {
    const moment = momentOf(context);
    const rows = [];
    for (const [speaker, until] of [...(await allBlocks(moment))].slice(cursor, cursor + PAGE_SIZE + 1))
      rows.push({ speaker, until, name: await latestNameOf(moment, speaker) });
    return pageOf(rows, () => cursor + PAGE_SIZE);
  }),
  "people/block": control(z.object({ speaker, span }), (tx, { speaker, span }) =>
    block(tx, speaker, endOf(span, tx.now)),
  ),
  "people/unblock": control(z.object({ speaker }), (tx, { speaker }) => block(tx, speaker, 0)),
};
