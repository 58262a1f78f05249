import { FOREVER } from "../../base/clock.js";
import { maySee } from "../../chat/audience.js";
import { findRecord, RECORD_COLUMNS, recordIdOf } from "../../memory/records.js";
import { statement } from "../../store/statement.js";
import type { Session } from "../../store/store.js";
import { inputsOf, ROOT, readersAudience } from "./items.js";
import { type Pattern, selectPatterns } from "./patterns.js";
import type { Redaction } from "./redact.js";
import type { Line, Point, Receipt, ShownPattern } from "./schema.js";
import { asOf, iso, isoOrNull, pointOf, receiptOf, shownPattern } from "./shapes.js";
import type { Level } from "./tables.js";

/** The persona model, as one reader sees it. Points and patterns can be read as they stood `at` a time. */
export interface Sight extends Session {
  view: Redaction;
  at?: number;
}

/** Reads the next few items after a key, each with its own. Keys are our own numbers, so a cursor gives nothing away. */
export type Source<Entry> = (sight: Sight, after: number) => Promise<[key: number, item: Entry][]>;

const CHUNK = 101;

const recordsAfter = statement((db, { after, at }: { after: number; at: number }) =>
  db
    .selectFrom("records")
    .select(RECORD_COLUMNS)
    .where("id", ">", after)
    .where("createdAt", "<=", at)
    .orderBy("id")
    .limit(CHUNK),
);

const points: Source<Point> = async (sight, after) => {
  const { view, at = FOREVER } = sight;
  return (await recordsAfter(sight, { after, at })).map((record) => [record.id, pointOf(asOf(record, at), view)]);
};

function linesBy(column: "supersededBy" | "subject"): Source<Line> {
  return async ({ db, view }, after) => {
    const rows = await db
      .selectFrom("records")
      .select(["id", "supersededBy", "subject", "createdAt", "endedAt"])
      .where("id", ">", after)
      .where(column, "is not", null)
      .orderBy("id")
      .limit(CHUNK)
      .execute();
    return rows.map(({ id, supersededBy, subject, createdAt, endedAt }) => {
      const [kind, predicate, to, at] =
        column === "subject"
          ? (["relation", "about", view.id(subject ?? ""), createdAt] as const)
          : (["evolution", "superseded_by", `r${supersededBy}`, endedAt ?? createdAt] as const);
      return [id, { id: `r${id}-${predicate}`, kind, predicate, from: `r${id}`, to, created_at: iso(at) }];
    });
  };
}

/** Links are few and have no number, so they go by their place in the list. */
export const links: Source<Line> = async ({ db, view }, after) => {
  const rows = await db
    .selectFrom("links as one")
    .innerJoin("links as other", "other.person", "one.person")
    .select(["one.speaker", "other.speaker as other", "one.at", "other.at as otherAt"])
    .whereRef("one.speaker", "<", "other.speaker")
    .orderBy("one.speaker")
    .orderBy("other.speaker")
    .execute();
  return rows.slice(after).map(({ speaker, other, at, otherAt }, place) => {
    const [from, to, created_at] = [view.id(speaker), view.id(other), iso(Math.max(at, otherAt))];
    const line = { id: `${from}=${to}`, kind: "relation", predicate: "same_person", from, to, created_at } as const;
    return [after + place + 1, line];
  });
};

const sourcesBetween = statement((db, { after, last }: { after: number; last: number }) =>
  db
    .selectFrom("recordSources")
    .leftJoin("messages", "id", "message")
    .select(["record", "message", "recordSources.speaker", "sentAt"])
    .where("record", ">", after)
    .where("record", "<=", last)
    .orderBy("record")
    .orderBy("message"),
);

const receipts: Source<Receipt> = async (sight, after) => {
  const ids = await sight.db
    .selectFrom("records")
    .select("id")
    .where("id", ">", after)
    .orderBy("id")
    .limit(CHUNK)
    .execute();
  const found = new Map(
    ids.map(({ id }): [number, Receipt] => [id, { id: receiptOf(id), point: `r${id}`, sources: [] }]),
  );
  for (const { record, message, speaker, sentAt } of await sourcesBetween(sight, { after, last: ids.at(-1)?.id ?? 0 }))
    found.get(record)?.sources.push({ message: `m${message}`, speaker: sight.view.id(speaker), at: isoOrNull(sentAt) });
  return [...found];
};

/** A root that was shown a record which has since been demoted would carry it out of its audience. */
async function stillHolds(session: Session, { level, reading }: Pattern): Promise<boolean> {
  for (const ref of level === "root" ? await inputsOf(session, reading) : []) {
    const record = await findRecord(session, recordIdOf(ref) ?? 0);
    if (record && !maySee(readersAudience(ROOT), record)) return false;
  }
  return true;
}

/** Only those of the last build that finished. */
export function patternsAt(level: Level): Source<ShownPattern> {
  return async (sight, after) => {
    const patterns = await selectPatterns(sight)
      .where((eb) => eb.and({ level, published: 1 }))
      .where("patterns.id", ">", after)
      .where("createdAt", "<=", sight.at ?? FOREVER)
      .limit(CHUNK)
      .execute();
    if (patterns[0] && !(await stillHolds(sight, patterns[0]))) return [];
    return patterns.map((pattern) => [pattern.id, shownPattern(pattern, sight.view)]);
  };
}

export const SECTIONS = {
  root: [patternsAt("root")],
  volumes: [patternsAt("volume")],
  faces: [patternsAt("face")],
  points: [points],
  lines: [linesBy("supersededBy"), linesBy("subject"), links],
  receipts: [receipts],
};

export const CURSOR = /^\d\.\d{1,15}$/;

/** Every item of these sources after a cursor, each with the cursor that follows it. It holds one chunk at a time. */
export async function* walk<Entry>(
  sight: Sight,
  sources: readonly Source<Entry>[],
  cursor = "0.0",
): AsyncGenerator<{ item: Entry; cursor: string }> {
  const [first = 0, key = 0] = cursor.split(".").map(Number);
  for (const [place, source] of [...sources.entries()].slice(first)) {
    let chunk = await source(sight, place === first ? key : 0);
    for (let last = chunk.at(-1); last; last = chunk.at(-1)) {
      for (const [key, item] of chunk) yield { item, cursor: `${place}.${key}` };
      chunk = await source(sight, last[0]);
    }
  }
}

export async function readRoot(sight: Sight): Promise<ShownPattern | null> {
  return (await patternsAt("root")(sight, 0))[0]?.[1] ?? null;
}
