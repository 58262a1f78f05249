import { View } from "../hooks/view.js";
import type { Conversation } from "../inbox/conversations.js";
import { findMessage, type Message } from "../inbox/messages.js";
import type { SpeakerId } from "../inbox/segment.js";
import { getLife } from "../life/life.js";
import { audienceOf } from "../memory/audience.js";
import type { Refused } from "../plans/agenda.js";
import type { Tx } from "../store/transaction.js";
import type { Decision, Saying, Words } from "./decision.js";
import { mayNameAccount, takeMentions } from "./mentions.js";
import { recentWords, withoutRepeats } from "./repeats.js";
import type { Shown } from "./turns.js";

/** What may go out of all that a decision says. A sticker that cannot be had costs only itself. */
export async function toReply(
  tx: Tx,
  conversation: Conversation,
  shown: Shown,
  decision: Decision,
): Promise<{ words: Words[]; refused: Refused[] }> {
  const sayings = decision.say.filter(({ text }) =>
    tx.features.every(({ allows }) => allows?.(text, decision) ?? true),
  );
  const messages = await messagesFor(tx, shown, sayings);
  const drafts = sayings.map((saying) => toWords(conversation, messages, saying));
  const drafted = drafts.map(({ text }) => text);
  const { texts, wasStale } = withoutRepeats(drafted, await recentWords(tx, conversation.id, drafted));

  const words: Words[] = [];
  let lacksSticker = false;
  // A bubble that was only a mention passes it to the next.
  let mentions: SpeakerId[] = [];
  for (const [at, { voice, emotion, gesture, sticker: name }] of sayings.entries()) {
    const [draft, text = ""] = [drafts[at] as Words, texts[at]];
    mentions = [...new Set([...mentions, ...draft.mentions])];
    if (text !== "") words.push({ ...draft, text, mentions: mentions.splice(0), voice, emotion, gesture });
    if (name === undefined) continue;
    const sticker = await pictureNamed(tx, conversation, name);
    if (sticker === null) lacksSticker = true;
    else words.push({ text: name, quotes: null, mentions: [], sticker, ...(text === "" && { emotion, gesture }) });
  }
  const refused: Refused[] = [];
  if (sayings.length < decision.say.length) refused.push({ field: "say", why: "not_allowed" });
  if (wasStale) refused.push({ field: "say", why: "repeated" });
  if (lacksSticker) refused.push({ field: "sticker", why: "not_allowed" });
  return { words, refused };
}

async function pictureNamed(tx: Tx, conversation: Conversation, name: string): Promise<number | null> {
  const view = new View(tx, conversation, await audienceOf(tx, conversation), await getLife(tx));
  return (await tx.features.find(({ pictures }) => pictures)?.pictures?.idOf(view, name)) ?? null;
}

/** The model can quote and mention only what it was shown, so it cannot reach outside its conversation. */
async function messagesFor(tx: Tx, { history, page }: Shown, sayings: Saying[]): Promise<Message[]> {
  const namesSomeone = sayings.some(({ text, mention }) => mention.length > 0 || mayNameAccount(text));
  const messages: Message[] = [];
  for (const id of [...history, ...page.map(({ message }) => message)]) {
    const isWanted = namesSomeone || sayings.some(({ quote }) => quote === `m${id}`);
    const message = isWanted ? await findMessage(tx, id) : undefined;
    if (message && message.state !== "recalled") messages.push(message);
  }
  return messages;
}

function toWords(conversation: Conversation, messages: Message[], saying: Saying): Words {
  const others = messages.filter(({ own }) => !own);
  const present = new Map(others.map(({ speaker, name, withheld }) => [speaker, withheld ? "" : name]));
  const { text, mentions } = takeMentions(saying.text, present);
  return {
    text,
    quotes: messages.find(({ id }) => `m${id}` === saying.quote)?.platformId ?? null,
    mentions: conversation.kind === "private" ? [] : [...saying.mention, ...mentions].filter((id) => present.has(id)),
  };
}
