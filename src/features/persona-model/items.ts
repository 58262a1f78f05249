import type { Expression, ExpressionBuilder, SqlBool } from "kysely";
import { type Audience, maySee, writersAudience } from "../../chat/audience.js";
import { SELF } from "../../chat/conversations.js";
import { DOCUMENTS, recordIdOf } from "../../memory/records.js";
import { dayOf } from "../../memory/wording.js";
import type { Session, Tables } from "../../store/store.js";
import type { Tx } from "../../store/transaction.js";
import { itemOf, numberOf, type ReadingItem, selectPatterns } from "./patterns.js";
import type { Reading } from "./tables.js";

export type Planning = Pick<Tx, "db" | "settings">;
export type Scope = Pick<Reading, "conversation" | "level">;

export const ROOT: Scope = { conversation: SELF, level: "root" };

/** Faces and volumes stay within one conversation. The root may also use what the operator has promoted. */
export function readersAudience({ conversation, level }: Scope): Audience {
  return { ...writersAudience(conversation), seesPromoted: level === "root" };
}

/** The lasting records that match and that the scope may see, oldest first. Each is dated by its last source. */
export async function recordItems(
  { db, settings }: Planning,
  scope: Scope,
  matches: (eb: ExpressionBuilder<Tables, "records">) => Expression<SqlBool>,
): Promise<(ReadingItem & { isActive: boolean })[]> {
  const rows = await db
    .selectFrom("records")
    .select(["id", "conversation", "document", "text", "subject", "state", "authored", "promoted", "createdAt"])
    .select(({ selectFrom }) =>
      selectFrom("recordSources")
        .innerJoin("messages", "messages.id", "message")
        .select(({ fn }) => fn.max("sentAt").as("last"))
        .whereRef("record", "=", "records.id")
        .as("saidAt"),
    )
    .where(matches)
    .where("document", "in", DOCUMENTS)
    .orderBy("id")
    .execute();
  const audience = readersAudience(scope);
  return rows
    .filter((row) => maySee(audience, row))
    .map(({ id, text, document, subject, state, authored, saidAt, createdAt }) => ({
      ref: `r${id}`,
      text,
      topic: document,
      isAuthored: authored === 1,
      isActive: state === "active",
      subjects: subject ? [subject] : [],
      days: [dayOf(saidAt ?? createdAt, settings.persona.timezone)],
      records: [id],
    }));
}

export async function inputsOf({ db }: Session, reading: number): Promise<string[]> {
  const rows = await db.selectFrom("readingInputs").select("ref").where("reading", "=", reading).execute();
  return rows.map(({ ref }) => ref);
}

/** What a reading may be shown now, which is less than was planned if a record has since been demoted. */
export async function itemsOf(planning: Planning, reading: Reading): Promise<ReadingItem[]> {
  const refs = await inputsOf(planning, reading.id);
  const records = refs.flatMap((ref) => recordIdOf(ref) ?? []);
  const patterns = refs.filter((ref) => !recordIdOf(ref)).map(numberOf);
  // An empty list is not portable SQL, and nothing has the id 0.
  const lower = await selectPatterns(planning)
    .where("patterns.id", "in", [0, ...patterns])
    .execute();
  return [...lower.map(itemOf), ...(await recordItems(planning, reading, (eb) => eb("id", "in", [0, ...records])))];
}
