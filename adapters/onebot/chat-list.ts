import { z } from "zod";
import { SECOND } from "../../src/base/index.js";
import type { Chat } from "../../src/ports/index.js";
import { chatKey } from "../connector-kit.js";
import { lenient, numeric, qqNumber, timestamp } from "./fields.js";
import { dataOf, isUnsupported, type Link, type Remote } from "./link.js";

/** `get_recent_contact` has no paging, only a count. */
const RECENT_COUNTS = [50, 400, 3200, 25_600];
/** QQ's chat types. 100 is a temporary chat. */
const KINDS: Record<number, Chat["kind"]> = { 1: "private", 2: "group", 100: "private" };
/** The chat type of the "group assistant", a folder of groups. */
const GROUP_FOLDER = 7;
/** NapCat parses each chat's last message for this list, forwards and all. */
const RECENT_TIMEOUT_MS = 30 * SECOND;

const recentChats = z.array(
  lenient(z.object({ peerUin: lenient(qqNumber), chatType: numeric, msgTime: lenient(timestamp) })),
);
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
  if (typeof recent === "object") return recent;
  const lists = await Promise.all([listAll(link, "private"), listAll(link, "group")]);
  // A temporary chat is in neither list. A group that is not in its list has been left.
  const chats = [...lists.flatMap((list) => list ?? []), ...known.filter(({ kind }) => kind === "private")];
  return { chats: chats.map((chat) => ({ chat })), isComplete: recent !== "failed" && !lists.includes(undefined) };
}

async function listRecent(link: Link, since: number): Promise<ChatList | "unsupported" | "failed"> {
  for (const count of RECENT_COUNTS) {
    const answer = await link.call(
      { action: "get_recent_contact", params: { count } },
      { timeoutMs: RECENT_TIMEOUT_MS },
    );
    if (isUnsupported(answer) || answer.kind === "unreadable") return "unsupported";
    const rows = recentChats.safeParse(dataOf(answer)).data;
    if (!rows) return "failed";
    const oldest = rows.at(-1)?.msgTime;
    if (rows.length >= count && !(oldest && oldest < since)) continue;
    const chats = rows.flatMap((row) => {
      const kind = row && KINDS[row.chatType];
      return kind && row.peerUin && row.peerUin !== "0"
        ? { chat: { kind, peer: row.peerUin }, activeAt: row.msgTime || undefined }
        : [];
    });
    // It is not known whether the groups in that folder are listed as well, so those that are not are all read.
    const groups = rows.some((row) => row?.chatType === GROUP_FOLDER) ? await listAll(link, "group") : [];
    const listed = new Set(chats.map(({ chat }) => chatKey(chat)));
    const folded = groups?.flatMap((chat) => (listed.has(chatKey(chat)) ? [] : { chat }));
    return { chats: [...chats, ...(folded ?? [])], isComplete: folded !== undefined };
  }
  return "unsupported";
}

async function listAll(link: Link, kind: Chat["kind"]): Promise<Chat[] | undefined> {
  const [action, schema] = kind === "group" ? ["get_group_list", groups] : ["get_friend_list", friends];
  const answer = await link.call({ action, params: {} });
  if (isUnsupported(answer)) return [];
  return schema.safeParse(dataOf(answer)).data?.flatMap((peer) => (peer ? { kind, peer } : []));
}
