import { z } from "zod";
import { SECOND } from "../../src/base/index.js";
import type { Chat } from "../../src/ports/index.js";
import { chatKey } from "../connector-kit.js";
import type { Context } from "./context.js";
import type { Dialect } from "./dialect.js";
import type { Reading, Span } from "./gap.js";
import { type Answer, dataOf, isUnsupported, type Remote } from "./link.js";
import { decodeRow, type Row } from "./row.js";

/** Small, as most chats have missed little or nothing. */
const FIRST_PAGE = 20;
const LATER_PAGE = 100;
/** A page repeats its anchor, so one of fewer rows makes no progress. */
const SMALLEST_PAGE = 2;
const MAX_PAGES = 50;
const BLANK_TRIES = 3;
const PAGE_TIMEOUT_MS = 30 * SECOND;

const page = z.object({ messages: z.array(z.unknown()).nullable() });

/** Pages backwards through one chat's history. */
export class History {
  readonly #context: Context;
  /**
   * The page size for a chat whose page was refused as too large. Such a page can end the link, so this holds until the
   * chat's cursor moves; otherwise every new link would ask for it again.
   */
  readonly #shrunk = new Map<string, { from: number; count: number }>();
  /** By chat, how many reads in a row ended in an empty page that should have had rows. */
  readonly #blanks = new Map<string, number>();

  constructor(context: Context) {
    this.#context = context;
  }

  async read(remote: Remote, chat: Chat, span: Span): Promise<Reading> {
    const found = new Map<string, Row>();
    if (this.#shrunk.get(chatKey(chat))?.from !== span.from) this.#shrunk.delete(chatKey(chat));
    const end = await this.#pageBack(remote, chat, span, found);
    if (end !== "failed") this.#blanks.delete(chatKey(chat));
    return { rows: [...found.values()].reverse().sort(inChatOrder), end };
  }

  /** Fills `found`, newest first. */
  async #pageBack(
    { link, dialect }: Remote,
    chat: Chat,
    { from, takeFrom, hasMessages }: Span,
    found: Map<string, Row>,
  ): Promise<Reading["end"]> {
    const [action, peerField] =
      chat.kind === "group" ? ["get_group_msg_history", "group_id"] : ["get_friend_msg_history", "user_id"];
    let oldest: Row | undefined;
    let wasFull = false;
    for (let pages = 0; pages < MAX_PAGES; pages++) {
      const count = Math.min(oldest ? LATER_PAGE : FIRST_PAGE, this.#shrunk.get(chatKey(chat))?.count ?? LATER_PAGE);
      if (count < SMALLEST_PAGE) return "cut";
      const params = { [peerField]: Number(chat.peer), count, ...dialect.pageParams(oldest, this.#context.sees()) };
      const answer = await link.call({ action, params }, { timeoutMs: PAGE_TIMEOUT_MS });
      if (answer.kind === "unreadable") {
        const smaller = count > SMALLEST_PAGE ? Math.max(SMALLEST_PAGE, Math.floor(count / 4)) : 0;
        this.#shrunk.set(chatKey(chat), { from, count: smaller });
        continue;
      }
      if (saysNothingFound(answer, dialect, hasMessages)) return wasFull ? "cut" : "exhausted";
      const rows = this.#decodePage(answer);
      if (!rows) return "failed";
      // A later page holds at least its anchor, and the first one at least what we heard lately.
      const expectsRows = oldest !== undefined || (hasMessages && from === takeFrom);
      if (rows.length === 0 && expectsRows && dialect.hidesHistoryErrors) return this.#afterBlank(chat);

      const before = found.size;
      for (const row of rows.toReversed()) found.set(`${row.platformId} ${row.userId} ${row.sentAt}`, row);
      // The start of a chat gives the anchor alone. Several rows that we have mean that the anchor was ignored.
      if (found.size === before) return wasFull && rows.length > 1 ? "cut" : "exhausted";
      oldest = rows[0];
      wasFull = rows.length >= count;
      if (oldest && oldest.sentAt < takeFrom) return "reached";
    }
    return "cut";
  }

  #afterBlank(chat: Chat): Reading["end"] {
    const blanks = (this.#blanks.get(chatKey(chat)) ?? 0) + 1;
    this.#blanks.set(chatKey(chat), blanks);
    return blanks < BLANK_TRIES ? "failed" : "cut";
  }

  /** Oldest first, whichever way it came. A bad row costs only itself. */
  #decodePage(answer: Answer): Row[] | undefined {
    const { clock, events, storeFailed } = this.#context;
    const wire = page.safeParse(dataOf(answer)).data;
    if (!wire) return undefined;
    const decoded = (wire.messages ?? []).map((json) => decodeRow(json, clock.now()));
    const rows = decoded.filter((row) => row !== undefined);
    if (rows.length < decoded.length) events.badInput().catch(storeFailed);
    const [first, last] = [rows[0], rows.at(-1)];
    return first && last && inChatOrder(first, last) > 0 ? rows.reverse() : rows;
  }
}

function inChatOrder(a: Row, b: Row): number {
  return a.sentAt - b.sentAt || Number(a.sequence) - Number(b.sequence) || 0;
}

/** Only LLOneBot answers with an empty list. The others fail. */
function saysNothingFound(answer: Answer, dialect: Dialect, hasMessages: boolean): boolean {
  if (answer.kind !== "response" || answer.status !== "failed") return false;
  if (isUnsupported(answer) || answer.error.includes("不存在")) return true;
  // These use one code for every failure, so it is read as "empty" only for a chat in which we have seen nothing.
  return !hasMessages && (dialect.name === "Lagrange" || dialect.name === "go-cqhttp");
}
