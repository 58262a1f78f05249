import { z } from "zod";
import type { Chat } from "../../src/connector/port.js";
import { lenient, numeric, qqNumber, timestamp } from "./fields.js";
import { dataOf, isUnsupported, type Link } from "./link.js";
import type { Remote } from "./remote.js";

/** `get_recent_contact` has no paging, only a count. */
const RECENT_COUNTS = [50, 400, 3200, 25_600];
/** QQ's chat types. 100 is a temporary chat. */
const KINDS: Record<number, Chat["kind"]> = { 1: "private", 2: "group", 100: "private" };

const recentChats = z.array(lenient(z.object({ peerUin: qqNumber, chatType: numeric, msgTime: lenient(timestamp) })));
const friends = z.array(lenient(z.object({ user_id: qqNumber }).transform((friend) => friend.user_id)));
const groups = z.array(lenient(z.object({ group_id: qqNumber }).transform((group) => group.group_id)));

export interface ChatList {
  /** `activeAt` is the time of a chat's newest message, where the list gives it. */
  chats: { chat: Chat; activeAt?: number }[];
  /** False if some chats may be missing, so that it is worth asking again. */
  isComplete: boolean;
}

/** Every chat that may have a message from `since` or later. `known` chats fill in for what no list shows. */
export async function listChats({ link, dialect }: Remote, since: number, known: Chat[]): Promise<ChatList> {
  const recent = dialect.hasRecentChats ? await listRecent(link, since) : "unsupported";
  if (Array.isArray(recent)) return { chats: recent, isComplete: true };
  const lists = await Promise.all([listAll(link, "private"), listAll(link, "group")]);
  // A temporary chat is in neither list. A group that is not in its list has been left.
  const chats = [...lists.flatMap((list) => list ?? []), ...known.filter(({ kind }) => kind === "private")];
  return { chats: chats.map((chat) => ({ chat })), isComplete: recent !== "failed" && !lists.includes(undefined) };
}

async function listRecent(link: Link, since: number): Promise<ChatList["chats"] | "unsupported" | "failed"> {
  for (const count of RECENT_COUNTS) {
    const answer = await link.call({ action: "get_recent_contact", params: { count } });
    if (isUnsupported(answer) || answer.kind === "unreadable") return "unsupported";
    const rows = recentChats.safeParse(dataOf(answer)).data;
    if (!rows) return "failed";
    const oldest = rows.at(-1)?.msgTime;
    if (rows.length >= count && !(oldest && oldest < since)) continue;
    return rows.flatMap((row) => {
      const kind = row && KINDS[row.chatType];
      return kind && row.peerUin !== "0"
        ? { chat: { kind, peer: row.peerUin }, activeAt: row.msgTime || undefined }
        : [];
    });
  }
  return "unsupported";
}

async function listAll(link: Link, kind: Chat["kind"]): Promise<Chat[] | undefined> {
  const [action, schema] = kind === "group" ? ["get_group_list", groups] : ["get_friend_list", friends];
  const answer = await link.call({ action, params: {} });
  if (isUnsupported(answer)) return [];
  return schema.safeParse(dataOf(answer)).data?.flatMap((peer) => (peer ? { kind, peer } : []));
}
