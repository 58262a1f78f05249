import { hash } from "node:crypto";
import { z } from "zod";
import type { Outgoing, SendOutcome } from "../../src/ports/index.js";
import {
  addresseeOf,
  decodeNotice,
  MAX_COMMENT,
  type Notice,
  placeOf,
  withoutSalutation,
  withSalutation,
} from "./decode.js";
import { count, digits, rows, SKEW_MS, speakerOf, time } from "./fields.js";
import { type Hearing, Names, note, readAs, WEB } from "./hearing.js";
import { commentSent, judgeComment } from "./outcome.js";
import type { Polled } from "./poller.js";
import { REASONS } from "./reasons.js";

const FEEDS = ["reply", "at"] as const;
const MAX_PAGES = 10;
const THREAD_PAGE = 20;
const THREAD_PAGES_READ = 3;

const feedPage = z.object({
  cursor: z.object({ is_end: z.boolean(), id: digits, time: digits }).optional().catch(undefined),
  items: rows,
});
const threadPage = z.object({ replies: rows, page: z.object({ count }) });
const reply = z.object({
  rpid_str: digits,
  mid: digits,
  parent_str: digits,
  ctime: time,
  content: z.object({ message: z.string() }),
});

type Feed = (typeof FEEDS)[number];

/** The time of a feed's latest notice, and what the last poll saw: a feed has no "since", and changes in place. */
interface Mark {
  at: number;
  seen: string[];
}

interface Reading {
  /** Newest first. */
  notices: Notice[];
  /** A digest of each item that could not be decoded. */
  bad: string[];
  /** The page cap came before the mark. */
  isCut: boolean;
}

/** Replies and mentions in comment areas. */
export function createComments(hearing: Hearing): Polled {
  const { events, site, since, clock } = hearing;
  const names = new Names(hearing);

  async function send({ chat, text, window }: Outgoing): Promise<SendOutcome> {
    const place = placeOf(chat, window?.handle);
    if (!place) return { kind: "refused", reason: REASONS.notAnAnswer() };
    const addressee = addresseeOf(window?.handle);
    const message = addressee ? withSalutation(text, await names.of(addressee)) : text;
    if ([...message].length > MAX_COMMENT) return { kind: "refused", reason: REASONS.commentTooLong() };
    if (/^\s*\p{P}\s*$/u.test(message)) return { kind: "refused", reason: REASONS.lonePunctuation() };
    const form = { ...place, message, plat: "1" };
    return judgeComment(await site.write({ host: "api", path: "/x/v2/reply/add" }, form));
  }

  async function seekProof(outgoing: Outgoing, submittedAt: number): Promise<void> {
    const place = placeOf(outgoing.chat, outgoing.window?.handle);
    if (!place) return;
    const { parent, ...thread } = place;
    const wordsOf = (text: string): string => withoutSalutation(text).trim();
    const isProof = ({ mid, parent_str, ctime, content }: z.infer<typeof reply>): boolean =>
      mid === site.uid &&
      parent_str === parent &&
      ctime >= submittedAt - SKEW_MS &&
      wordsOf(content.message) === wordsOf(outgoing.text);

    // Only the first page tells how many there are.
    const numbers = [1];
    for (const number of numbers) {
      const query = { ...thread, pn: `${number}`, ps: `${THREAD_PAGE}` };
      const page = await readAs(hearing, { host: "api", path: "/x/v2/reply/reply", query }, threadPage);
      if (!page) return;
      const proof = page.replies.flatMap((row) => reply.safeParse(row).data ?? []).find(isProof);
      if (proof) return events.lateOutcome(outgoing, commentSent(proof.rpid_str));
      const last = number === 1 ? Math.ceil(page.page.count / THREAD_PAGE) : 0;
      for (let next = last; next > Math.max(1, last - THREAD_PAGES_READ); next--) numbers.push(next);
    }
  }

  async function poll(): Promise<void> {
    for (const feed of FEEDS) await pollFeed(feed);
  }

  async function pollFeed(feed: Feed): Promise<void> {
    const mark = markOf(feed);
    const reading = await read(feed, mark.at);
    if (!reading) return;
    const { notices, bad, isCut } = reading;
    const seen = new Set(FEEDS.flatMap((name) => markOf(name).seen));
    const gapped = new Set<string>();

    for (const digest of bad) if (!seen.has(digest)) await events.badInput();
    for (const { message, hidesOthers, writer } of notices.toReversed()) {
      const { chat, platformId, sentAt, speaker } = message;
      if (seen.has(platformId) || sentAt < since || speaker.id === speakerOf(site.uid)) continue;
      seen.add(platformId);
      if (writer.nickname) names.learn(writer.mid, writer.nickname);
      await hearing.accept(message);
      if (hidesOthers || (isCut && !gapped.has(chat.peer))) await events.gap(chat, Math.min(mark.at, sentAt), sentAt);
      gapped.add(chat.peer);
    }
    // A notice dated in the future must not hide the pages before it.
    const at = Math.max(mark.at, ...notices.map(({ message }) => Math.min(message.sentAt, clock.now())));
    const next: Mark = { at, seen: [...bad, ...notices.map(({ message }) => message.platformId)] };
    await note(hearing, `feed:${feed}`, JSON.stringify(next));
  }

  /** Pages back to a time. Undefined if a page could not be had, so that the next poll starts again. */
  async function read(feed: Feed, backTo: number): Promise<Reading | undefined> {
    const reading: Reading = { notices: [], bad: [], isCut: false };
    const visited = new Set<string>();
    let older = {};
    while (visited.size < MAX_PAGES) {
      const query = { platform: "web", ...WEB, ...older };
      const page = await readAs(hearing, { host: "api", path: `/x/msgfeed/${feed}`, query }, feedPage);
      if (!page) return undefined;
      for (const item of page.items) {
        const notice = decodeNotice(item);
        if (notice === "bad") reading.bad.push(hash("sha256", JSON.stringify(item), "base64url").slice(0, 16));
        else if (notice !== "ignored") reading.notices.push(notice);
      }
      const { cursor } = page;
      const oldest = time.safeParse(cursor?.time).data ?? 0;
      if (!cursor || cursor.is_end || oldest < backTo || visited.has(`${cursor.id} ${cursor.time}`)) return reading;
      visited.add(`${cursor.id} ${cursor.time}`);
      older = { id: cursor.id, [`${feed}_time`]: cursor.time };
    }
    return { ...reading, isCut: true };
  }

  function markOf(feed: Feed): Mark {
    const stored = hearing.notes.get(`feed:${feed}`);
    return stored ? JSON.parse(stored) : { at: since, seen: [] };
  }

  return { send, seekProof, poll };
}
