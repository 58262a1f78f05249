import { sql } from "kysely";
import { MINUTE } from "../clock.js";
import { type Message, segmentsOf } from "../inbox/messages.js";
import { type SpeakerId, textOf } from "../inbox/segment.js";
import { statement } from "../store/statement.js";
import type { Tx } from "../store/transaction.js";

/** With the turn that began the exchange, a loop costs four. */
const MAX_TURNS = 3;
/** Some machines answer with two lines. */
const MAX_TEXTS = 2;
const WITHIN_MS = 30 * MINUTE;

type Line = Pick<Message, "own" | "state" | "turn"> & { text: string };

/**
 * Whether a speaker answers every reply with the same words, as an away message does. `lines` are theirs and the
 * persona's, newest first. A person who is taken for one only has to write something else.
 */
export function isParroting(lines: readonly Line[]): boolean {
  const texts = new Set<string>();
  const end = lines.findIndex(({ own, text }) => !own && (text === "" || texts.add(text).size > MAX_TEXTS));
  const run = end < 0 ? lines : lines.slice(0, end);
  const repeated = run.filter(
    (line) => !line.own && run.some((other) => other !== line && !other.own && other.text === line.text),
  );
  const replies = run.slice(0, run.indexOf(repeated.at(-1) as Line)).filter(({ own }) => own);
  const pending = lines.filter(({ state }) => state === "pending");
  return (
    new Set(repeated.flatMap(({ turn }) => turn ?? [])).size >= MAX_TURNS &&
    // The receipt of the last reply may come after the answer to it.
    replies.length >= MAX_TURNS - 1 &&
    pending.length > 0 &&
    pending.every((line) => repeated.includes(line))
  );
}

const exchange = statement((db, args: { conversation: string; speaker: SpeakerId; since: number }) =>
  db
    .selectFrom("messages")
    .select(["own", "state", "turn", "segments"])
    .where("conversation", "=", args.conversation)
    .where("at", ">", args.since)
    .where((eb) => eb.or([eb("own", "=", 1), eb("speaker", "=", args.speaker)]))
    .orderBy("at", "desc")
    .orderBy("id", "desc")
    .limit(sql.lit(60)),
);

export async function isInLoop(tx: Tx, conversation: string, speaker: SpeakerId): Promise<boolean> {
  const rows = await exchange(tx, { conversation, speaker, since: tx.now - WITHIN_MS });
  return isParroting(rows.map((row) => ({ ...row, text: row.own ? "" : textOf(segmentsOf(row)).trim() })));
}
