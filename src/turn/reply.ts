import { takes } from "../connector/connectors.js";
import type { Conversation } from "../inbox/conversations.js";
import { findMessage, type Message } from "../inbox/messages.js";
import { givesAway } from "../inner/diary.js";
import { diaryIn } from "../inner/elections.js";
import type { Words } from "../outbox/fit.js";
import type { Refused } from "../plans/agenda.js";
import { stickerNamed } from "../stickers/choose.js";
import type { Tx } from "../store/transaction.js";
import type { Decision, Saying } from "./decision.js";
import type { Shown } from "./turns.js";

/** What may go out of all that a decision says. A sticker that cannot be had costs only itself. */
export async function toReply(
  tx: Tx,
  conversation: Conversation,
  shown: Shown,
  decision: Decision,
): Promise<{ words: Words[]; refused: Refused[] }> {
  const sayings = decision.say.filter(({ text }) => !givesAway(text, diaryIn(decision)));
  const words: Words[] = [];
  let lacksSticker = false;
  for (const saying of sayings) {
    const { text, voice, emotion, gesture, sticker: name } = saying;
    if (text !== "") words.push({ ...(await toWords(tx, conversation, shown, saying)), voice, emotion, gesture });
    if (name === undefined) continue;
    const sticker = (await takes(tx, conversation, "sticker")) ? await stickerNamed(tx, conversation, name) : null;
    if (sticker === null) lacksSticker = true;
    else words.push({ text: name, quotes: null, mentions: [], sticker, ...(text === "" && { emotion, gesture }) });
  }
  const refused: Refused[] = [];
  if (sayings.length < decision.say.length) refused.push({ field: "say", why: "not_allowed" });
  if (lacksSticker) refused.push({ field: "sticker", why: "not_allowed" });
  return { words, refused };
}

/** The model can quote and mention only what it was shown, so it cannot reach outside its conversation. */
async function toWords(
  tx: Tx,
  conversation: Conversation,
  { history, page }: Shown,
  { text, quote, mention }: Saying,
): Promise<Words> {
  if (!quote && mention.length === 0) return { text, quotes: null, mentions: [] };
  const messages: Message[] = [];
  for (const id of [...history, ...page.map(({ message }) => message)]) {
    const message = mention.length > 0 || `m${id}` === quote ? await findMessage(tx, id) : undefined;
    if (message && message.state !== "recalled") messages.push(message);
  }
  const isPresent = (id: string): boolean => messages.some(({ speaker, own }) => speaker === id && !own);
  return {
    text,
    quotes: messages.find(({ id }) => `m${id}` === quote)?.platformId ?? null,
    mentions: conversation.kind === "private" ? [] : [...new Set(mention)].filter(isPresent),
  };
}
