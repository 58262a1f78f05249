import { hiddenPlaces } from "../chat/erasures.js";
import type { Message } from "../chat/messages.js";
import { textOfMessage } from "../memory/lexical.js";
import { containsWords } from "../store/statement.js";
import type { Session } from "../store/store.js";

export type Said = Pick<Message, "id" | "at" | "speaker" | "name"> & { text: string };

/** Segments are JSON, whose own keys match too, so one page looks at no more candidates than this. */
const CANDIDATES = 500;

/** A conversation's messages that hold `words`, or whose speaker's name or number does, newest first. */
export async function findSaid(
  session: Session,
  conversation: string,
  words: string,
  offset: number,
  limit: number,
): Promise<{ rows: Said[]; next: number | null }> {
  if ((await hiddenPlaces(session)).includes(conversation)) return { rows: [], next: null };
  const inJson = JSON.stringify(words).slice(1, -1);
  const candidates = await session.db
    .selectFrom("messages")
    .selectAll()
    .where("conversation", "=", conversation)
    .where("state", "!=", "recalled")
    .where((eb) =>
      eb.or([containsWords("segments", inJson), containsWords("name", words), containsWords("speaker", words)]),
    )
    .orderBy("at", "desc")
    .orderBy("id", "desc")
    .offset(offset)
    .limit(CANDIDATES)
    .execute();
  const rows: Said[] = [];
  for (const [index, message] of candidates.entries()) {
    const { id, at, speaker, name } = message;
    const text = textOfMessage(message);
    if (![text, name, speaker].some((it) => it.toLowerCase().includes(words.toLowerCase()))) continue;
    if (rows.length === limit) return { rows, next: offset + index };
    rows.push({ id, at, speaker, name, text });
  }
  return { rows, next: candidates.length === CANDIDATES ? offset + CANDIDATES : null };
}
