import { sql } from "kysely";
import type { Segment } from "../base/segment.js";
import { type Conversation, getConversation } from "../chat/conversations.js";
import { hiddenPlaces } from "../chat/erasures.js";
import { segmentsOf } from "../chat/messages.js";
import { containsWords } from "../store/statement.js";
import type { Session } from "../store/store.js";

/** A conversation in a list. */
export interface Listed extends Pick<Conversation, "id" | "title"> {
  activeAt: number;
  /** Its newest message. */
  last: Segment[];
  pending: number;
  hasFailed: boolean;
}

/** Most lately active first, among those whose name or id holds `words`. The self turns count as one. */
export async function listConversations(
  session: Session,
  words: string,
  offset: number,
  limit: number,
): Promise<Listed[]> {
  const spokenIn = session.db
    .selectFrom("names")
    .select("names.conversation")
    .where((eb) => eb.or([containsWords("names.name", words), containsWords("names.speaker", words)]));
  const rows = await session.db
    .selectFrom("conversations")
    .select(({ fn, selectFrom }) => [
      "id",
      fn
        .coalesce(
          selectFrom("messages")
            .select((eb) => eb.fn.max("at").as("at"))
            .whereRef("conversation", "=", "conversations.id"),
          selectFrom("turns")
            .select((eb) => eb.fn.max("startedAt").as("at"))
            .whereRef("conversation", "=", "conversations.id"),
          sql.lit(0),
        )
        .as("activeAt"),
    ])
    .where("id", "not in", ["", ...(await hiddenPlaces(session)).filter((id) => id.includes(":private:"))])
    .$if(words !== "", (query) =>
      query.where((eb) => eb.or([containsWords("id", words), containsWords("title", words), eb("id", "in", spokenIn)])),
    )
    .orderBy("activeAt", "desc")
    .orderBy("id")
    .offset(offset)
    .limit(limit)
    .execute();
  const listed: Listed[] = [];
  for (const { id, activeAt } of rows) if (activeAt > 0) listed.push({ activeAt, ...(await describe(session, id)) });
  return listed;
}

async function describe(session: Session, id: string): Promise<Omit<Listed, "activeAt">> {
  const { db } = session;
  const { title, turn } = await getConversation(session, id);
  const messages = db.selectFrom("messages").where("conversation", "=", id);
  const last = await messages
    .select(["segments", "state"])
    .orderBy("at", "desc")
    .orderBy("id", "desc")
    .limit(1)
    .executeTakeFirst();
  const { pending } = await messages
    .select(({ fn }) => fn.countAll<number>().as("pending"))
    .where("state", "=", sql.lit("pending"))
    .executeTakeFirstOrThrow();
  const current = await db.selectFrom("turns").select("state").where("id", "=", turn).executeTakeFirst();
  return {
    id,
    title,
    pending,
    hasFailed: current?.state === "failed",
    last: last && last.state !== "recalled" ? segmentsOf(last) : [],
  };
}
