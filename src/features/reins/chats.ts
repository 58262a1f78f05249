import { FOREVER } from "../../base/clock.js";
import { prefixOf } from "../../base/quoting.js";
import { readTime } from "../../base/read-time.js";
import { t, UserError } from "../../base/text.js";
import { type ChatConversation, type Conversation, isChat, SELF } from "../../chat/conversations.js";
import { caughtIn } from "../../outbox/drafts.js";
import type { Settings } from "../../ports/settings.js";
import type { Session } from "../../store/store.js";

/** A chat as a message to an owner names it. A person's name, and a title that the filter catches, stay out of that. */
export function labelOf(settings: Settings, { id, kind, peer, title }: Conversation): string {
  const name = kind !== "private" && title ? prefixOf(title, 20) : "";
  return name && caughtIn(settings, [{ text: name }]) === null ? `${name}(${peer})` : id;
}

/**
 * The chat that a text begins with, by its id, its number or its name, and the rest of the text. A group comes before a
 * person with the same number, and part of a group's name will do if it is no other's, unless it `mustBeWhole`.
 */
export async function takeChat(
  session: Session,
  text: string,
  { mustBeWhole = false } = {},
): Promise<{ chat: ChatConversation; rest: string }> {
  const [first = ""] = text.split(/\s/, 1);
  const word = first.normalize("NFKC");
  const chats = session.db.selectFrom("conversations").selectAll().where("kind", "!=", SELF);
  const all = (
    await chats.where((eb) => eb.or([eb("kind", "=", "group"), eb("id", "=", word), eb("peer", "=", word)])).execute()
  ).filter(isChat);
  const groups = all.filter(({ kind }) => kind === "group");
  const titled = groups.filter(({ title }) => title && `${text} `.replace(/\s/g, " ").startsWith(`${title} `));
  const longest = Math.max(0, ...titled.map(({ title }) => title?.length ?? 0));
  const ways: [ChatConversation[], number][] = [
    [all.filter(({ id }) => id === word), first.length],
    [groups.filter(({ peer }) => peer === word), first.length],
    [all.filter(({ peer }) => peer === word), first.length],
    [titled.filter(({ title }) => title?.length === longest), longest],
    // A mistyped number must not land in a group whose name happens to hold it.
    [
      mustBeWhole || /^\d*$/.test(word)
        ? []
        : groups.filter(({ title }) => title?.toLowerCase().includes(first.toLowerCase())),
      first.length,
    ],
  ];
  const [[chat, ...others] = [], length] = ways.find(([found]) => found.length > 0) ?? [];
  if (!chat)
    throw new UserError(
      t(
        "没有找到这个对话。请写群号、群名，或 qq:group:500 这样的编号。",
        "There is no such chat. Give a group's number or name, or an id such as qq:group:500.",
      ),
    );
  const ids = [chat, ...others]
    .slice(0, 5)
    .map(({ id }) => id)
    .join(", ");
  if (others.length > 0)
    throw new UserError(t(`有好几个对话都符合：${ids}。请写编号。`, `Several chats match: ${ids}. Give the id.`));
  return { chat, rest: text.slice(length).trim() };
}

/** As `takeChat`, where the whole text is the chat. */
export async function chatNamed(session: Session, text: string): Promise<ChatConversation> {
  const { chat, rest } = await takeChat(session, text.trim());
  if (rest) throw new UserError(t("没有找到这个对话。", "There is no such chat."));
  return chat;
}

const UNITS: [RegExp, string][] = [
  [/秒钟?/g, "s"],
  [/分钟?|mins?/g, "m"],
  [/个?小时|hours?|hr/g, "h"],
  [/天|days?/g, "d"],
];

/** When a time such as `1h`, `90m` or 2小时 is over. With `forever` or 永久 it never is. */
export function endOf(text: string, now: number): number {
  const span = UNITS.reduce(
    (it, [unit, letter]) => it.replace(unit, letter),
    text
      .normalize("NFKC")
      .toLowerCase()
      .replace(/\s+(?!\d)/g, ""),
  );
  const at = /^(forever|永久|一直)$/.test(span)
    ? FOREVER
    : /^\d[\d.smhd]*$/.test(span)
      ? readTime(span, now, "UTC")
      : null;
  if (at !== null && at > now) return at;
  throw new UserError(t("时长请写成 30m、1h、2d 或 永久。", "Write how long as in 30m, 1h, 2d or forever."));
}

const isDefault = (word: string): boolean => /^(default|默认)$/i.test(word);

/** A typed word as `setChattiness` takes it, which refuses what is no number. */
export function chattinessOf(word: string): number | null {
  return isDefault(word) ? null : word.trim() === "" ? Number.NaN : Number(word.normalize("NFKC"));
}

/** A typed word as `setQuietHours` takes it, which refuses what is no range. */
export function hoursOf(word: string): string | null {
  return isDefault(word) ? null : /^(off|关|关闭)$/i.test(word) ? "" : word || "?";
}
