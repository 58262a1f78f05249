import { takes } from "../connector/connectors.js";
import type { Conversation } from "../inbox/conversations.js";
import type { Media } from "../senses/port.js";
import { statement } from "../store/statement.js";
import type { Session } from "../store/store.js";
import type { Tx } from "../store/transaction.js";
import { quote, quoteShort } from "../turn/quoting.js";

/** Each costs about twenty tokens in every prompt. */
const MAX_OFFERED = 40;
const CAPTION_LENGTH = 30;

const HOW = {
  zh: '偶尔可以发表情包，单发一个也行：把一条消息写成 {"sticker":"名字"}。你有：',
  en: 'Now and then you may send a sticker, even alone: write a message as {"sticker":"its name"}. You have:',
};

/** The group's own come first. */
const usable = statement((db, { conversation }: { conversation: string }) =>
  db
    .selectFrom("stickers")
    .select(["id", "name", "caption"])
    .where((eb) => eb.or([eb("state", "=", "approved"), eb.and({ state: "local", conversation })]))
    .orderBy("state", "desc")
    .orderBy("id")
    .limit(MAX_OFFERED),
);

export async function stickerLines(tx: Tx, conversation: Conversation): Promise<string[]> {
  if (!tx.settings.stickers || !(await takes(tx, conversation, "sticker"))) return [];
  const offered = (await usable(tx, { conversation: conversation.id })).map(({ name, caption }) =>
    caption === "" || caption === name ? quote(name) : `${quote(name)} (${quoteShort(caption, CAPTION_LENGTH)})`,
  );
  return offered.length > 0 ? [`${HOW[tx.settings.persona.language]} ${offered.join(", ")}`] : [];
}

/** The id of the sticker of this name, if it may be used in this conversation. */
export async function stickerNamed(tx: Tx, { id }: Conversation, name: string): Promise<number | null> {
  if (!tx.settings.stickers) return null;
  return (await usable(tx, { conversation: id })).find((sticker) => sticker.name === name)?.id ?? null;
}

/** Null if it has been removed since. */
export async function stickerMedia({ db }: Session, id: number): Promise<Media | null> {
  const row = await db.selectFrom("stickers").select(["type", "content"]).where("id", "=", id).executeTakeFirst();
  return row?.content ? { type: row.type, bytes: Buffer.from(row.content, "base64") } : null;
}
