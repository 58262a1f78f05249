import { FOREVER } from "../../base/clock.js";
import { prefixOf } from "../../base/quoting.js";
import { wordsOf } from "../../base/segment.js";
import { t, UserError } from "../../base/text.js";
import { segmentsOf } from "../../chat/messages.js";
import { findRecord } from "../../memory/records.js";
import { numberOf } from "./patterns.js";
import type { Point, Receipt, ShownPattern } from "./schema.js";
import { patternsAt, type Sight } from "./sections.js";
import { asOf, isoOrNull, pointOf } from "./shapes.js";
import { LEVELS } from "./tables.js";

export const REF = /^(r|receipt|f|v|root)[1-9]\d{0,14}$/;
const QUOTED_LENGTH = 500;

type Said = Receipt["sources"][number] & { content: string | null };

/** One step down from an item. Its `sources` are stored lineage, and never what was merely said nearby. */
export interface Evidence {
  item: Point | ShownPattern;
  /** The points just before and after a point. */
  history: string[];
  /** Those after the key `after`, each with the cursor that follows it. */
  sources(after: number): AsyncGenerator<{ item: Point | ShownPattern | Said; cursor: string }>;
}

async function findItem(sight: Sight, ref: string): Promise<Point | ShownPattern | undefined> {
  const { view, at = FOREVER } = sight;
  const id = numberOf(ref);
  if (/^(r|receipt)\d/.test(ref)) {
    const record = await findRecord(sight, id);
    return record && record.createdAt <= at ? pointOf(asOf(record, at), view) : undefined;
  }
  const level = LEVELS.find((it) => it[0] === ref[0]) ?? "face";
  const [first] = await patternsAt(level)(sight, id - 1);
  return first?.[0] === id ? first[1] : undefined;
}

async function* membersOf(sight: Sight, { members }: ShownPattern, after: number): ReturnType<Evidence["sources"]> {
  for (const [place, ref] of [...members.entries()].slice(after)) {
    const item = await findItem(sight, ref);
    if (item) yield { item, cursor: `0.${place + 1}` };
  }
}

async function* messagesOf(sight: Sight, record: number, after: number): ReturnType<Evidence["sources"]> {
  const { db, view, at = FOREVER } = sight;
  const rows = await db
    .selectFrom("recordSources")
    .leftJoin("messages", "id", "message")
    .select(["message", "recordSources.speaker", "sentAt", "segments"])
    .where("record", "=", record)
    .where("message", ">", after)
    // An expired message has no time, so it cannot be shown to have been said by then.
    .$if(at !== FOREVER, (query) => query.where("sentAt", "<=", at))
    .orderBy("message")
    .execute();
  for (const { message, speaker, sentAt, segments } of rows) {
    // It is cut only after redaction, since half a number would no longer be recognised.
    const words = segments && view.text(wordsOf(segmentsOf({ segments })));
    const content = words && words.length > QUOTED_LENGTH ? `${prefixOf(words, QUOTED_LENGTH)}…` : words;
    const item = { message: `m${message}`, speaker: view.id(speaker), at: isoOrNull(sentAt), content };
    yield { item, cursor: `0.${message}` };
  }
}

/** Nothing later than the sight's time is shown or hinted at. */
export async function evidenceFor(sight: Sight, ref: string): Promise<Evidence> {
  const item = await findItem(sight, ref);
  if (!item)
    throw new UserError(
      sight.at === undefined
        ? t(`人格模型里没有 ${ref}。`, `The model has no ${ref}.`)
        : t(`那时的人格模型里没有 ${ref}。`, `The model has no ${ref} at that time.`),
    );
  if ("members" in item) return { item, history: [], sources: (after) => membersOf(sight, item, after) };
  const id = numberOf(ref);
  const before = await sight.db
    .selectFrom("records")
    .select("id")
    .where("supersededBy", "=", id)
    .where("endedAt", "<=", sight.at ?? FOREVER)
    .orderBy("id")
    .execute();
  const history = [...before.map((it) => `r${it.id}`), ...(item.superseded_by ? [item.superseded_by] : [])];
  return { item, history, sources: (after) => messagesOf(sight, id, after) };
}
