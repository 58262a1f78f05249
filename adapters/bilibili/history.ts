import { z } from "zod";
import { rows, time, whole } from "./fields.js";
import { type Hearing, readAs, WEB } from "./hearing.js";

const PAGE_SIZE = "200";
const MAX_PAGES_BACK = 10;

const sessions = z.object({ session_list: rows, has_more: z.string().catch("0") });
const session = z.object({
  talker_id: whole,
  session_type: z.string(),
  system_msg_type: z.string().default("0"),
  session_ts: whole,
  max_seqno: whole,
});

const messages = z.object({ messages: rows, has_more: z.string().catch("0") });
const position = z.object({ msg_seqno: whole, timestamp: time.optional().catch(undefined) });

export interface Activity {
  /** The people who have been active, each with the top position of that chat. */
  talkers: Map<string, bigint>;
  /** The time of the latest activity, in microseconds. */
  latest: bigint;
  isWhole: boolean;
}

/** Lists the private chats that have been active since a time in microseconds. */
export async function listActivity(hearing: Hearing, from: bigint): Promise<Activity> {
  const activity: Activity = { talkers: new Map(), latest: 0n, isWhole: false };
  for (let end: bigint | undefined; ; ) {
    const older = end && { session_type: "4", unfollow_fold: "0", group_fold: "0", sort_rule: "2", end_ts: `${end}` };
    const path = `/session_svr/v1/session_svr/${older ? "get_sessions" : "new_sessions"}`;
    const query = { ...WEB, begin_ts: `${from}`, size: "100", ...(older || {}) };
    const page = await readAs(hearing, { host: "vc", path, query }, sessions);
    if (!page) return activity;
    let oldest = end;
    for (const raw of page.session_list) {
      const row = session.safeParse(raw).data;
      if (!row) {
        await hearing.events.badInput();
        continue;
      }
      if (row.session_ts > activity.latest) activity.latest = row.session_ts;
      if (oldest === undefined || row.session_ts < oldest) oldest = row.session_ts;
      if (row.session_type === "1" && row.system_msg_type === "0")
        activity.talkers.set(`${row.talker_id}`, row.max_seqno);
    }
    if (page.has_more !== "1" || !oldest || oldest === end || oldest <= from) return { ...activity, isWhole: true };
    end = oldest;
  }
}

export interface Reader {
  /** Takes each page, oldest first. All that precedes `top` has then been given. */
  page(rows: unknown[], top: bigint): Promise<void>;
  /** Too much came to go back through it all, so messages before this time are left out. */
  gaveUp?(before: number): Promise<void>;
}

/**
 * Walks one private chat above a position, and says whether it reached the end. Nobody knows from which end a long
 * range is cut, so both sides of a page are read.
 */
export function walk(hearing: Hearing, talker: string, above: bigint, reader: Reader): Promise<boolean> {
  const between = async (low: bigint, high: bigint | undefined, depth: number): Promise<boolean> => {
    const range = { begin_seqno: `${low}`, ...(high !== undefined && { end_seqno: `${high}` }) };
    const query = { ...WEB, talker_id: talker, session_type: "1", size: PAGE_SIZE, ...range };
    const path = "/svr_sync/v1/svr_sync/fetch_session_msgs";
    const page = await readAs(hearing, { host: "vc", path, query, isSigned: true }, messages);
    if (!page) return false;

    const placed = page.messages.map((raw) => ({ raw, ...position.safeParse(raw).data }));
    const inRange = placed
      .flatMap(({ msg_seqno: at, ...row }) => (at && at > low && (!high || at < high) ? [{ ...row, at }] : []))
      .sort((one, other) => Number(one.at - other.at));
    for (const { msg_seqno } of placed) if (msg_seqno === undefined) await hearing.events.badInput();
    const [first, last] = [inRange[0], inRange.at(-1)];
    if (!first || !last) return true;

    const isCut = page.has_more === "1";
    const firstAt = first.timestamp ?? hearing.clock.now();
    if (isCut && firstAt >= hearing.since) {
      if (depth === MAX_PAGES_BACK) await reader.gaveUp?.(firstAt);
      else if (!(await between(low, first.at, depth + 1))) return false;
    }
    const raws = inRange.map(({ raw }) => raw);
    await reader.page(raws, last.at);
    return !isCut || between(last.at, high, depth);
  };
  return between(above, undefined, 0);
}
