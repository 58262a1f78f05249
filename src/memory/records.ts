import { readInstant } from "../base/read-time.js";
import type { SpeakerId } from "../base/segment.js";
import { type Audience, placesOf } from "../chat/audience.js";
import { onlyRow, statement } from "../store/statement.js";
import type { Flag, Session } from "../store/store.js";

declare module "../store/store.js" {
  interface Tables {
    records: Numbered<RecordRow>;
    /** `saidAt` is set when the message expires. */
    recordSources: SourceRow & { saidAt: number | null };
    memoryLog: Numbered<LogRow>;
    mirrors: MirrorRow;
  }
}

/** What it believes. */
export const DOCUMENTS = ["memory", "impression", "code", "phrase", "commitment", "self", "deep"] as const;
/** Of the others, an `observation` is a note for consolidation, an `alias` what someone is called, and an `episode` what happened. */
export const ALL_DOCUMENTS = [...DOCUMENTS, "observation", "alias", "episode"] as const;
export type Document = (typeof ALL_DOCUMENTS)[number];

export const KINDS = ["fact", "preference", "decision", "pattern", "anchor", "signature", "habit"] as const;
export const EPISTEMICS = ["user_statement", "observed", "interpretation"] as const;
export const MAX_RECORD_LENGTH = 4000;
export const MAX_TITLE_LENGTH = 60;

export interface MemoryRecord {
  id: number;
  /** Where it was learned, from which its audience is computed. */
  conversation: string;
  document: Document;
  text: string;
  /** A deep memory's name, or the words of a phrase. */
  title: string | null;
  kind: (typeof KINDS)[number] | null;
  epistemic: (typeof EPISTEMICS)[number] | null;
  /** Who said it. It decides where else the record may be shown. */
  subject: SpeakerId | null;
  /** JSON: the members whom it concerns, whoever said it. It steers recall, and widens no audience. */
  about: string;
  /** 1 is passing, 2 lasting, and 3 for years. */
  importance: number;
  /** JSON: more words to find it by. Null until consolidation has labelled it. */
  keywords: string | null;
  validFrom: number | null;
  validTo: number | null;
  state: "active" | "superseded" | "retired";
  supersededBy: number | null;
  /** The operator wrote it or struck it out, so no consolidation may undo that. */
  authored: Flag;
  /** It may be shown everywhere. Of a line of versions, only the active one ever is. */
  promoted: Flag;
  /** It took a promoted record's place without the operator, who has yet to say whether it may be public too. */
  offered: Flag;
  /** The vault file that the operator wrote it in. */
  vaultFile: string | null;
  createdAt: number;
  /** When it stopped being active. */
  endedAt: number | null;
  /** A pinned one is always shown, and a silenced one only when searched for. */
  tended: "pinned" | "silenced" | null;
  /** The operator pinned it, so neither the persona nor consolidation may take it out of sight. */
  pinnedByOperator: Flag;
  /** How many turns recall has brought it to. */
  uses: number;
}

export interface RecordRow extends MemoryRecord {
  embeddedBy: string | null;
  /** Base64 of 32-bit floats, at unit length. */
  embedding: string | null;
  /** What a search reads in place of the embedding. */
  signature: string | null;
}

export const RECORD_COLUMNS = [
  "id",
  "conversation",
  "document",
  "text",
  "title",
  "kind",
  "epistemic",
  "subject",
  "about",
  "importance",
  "keywords",
  "validFrom",
  "validTo",
  "state",
  "supersededBy",
  "authored",
  "promoted",
  "offered",
  "vaultFile",
  "createdAt",
  "endedAt",
  "tended",
  "pinnedByOperator",
  "uses",
] as const;

/** The speaker is kept here too, since the message may expire before they ask to be forgotten. */
export interface Source {
  message: number;
  speaker: SpeakerId;
}

export interface SourceRow extends Source {
  record: number;
}

/** One line of the audit log. It holds no text, so forgetting need not touch it. */
export interface LogRow {
  id: number;
  conversation: string;
  at: number;
  action: "learned" | "authored" | "superseded" | "retired" | "promoted" | "demoted" | "forgotten";
  record: number;
}

/** A conversation that has had records. `stale` means that its copy outside the store is out of date. */
export interface MirrorRow {
  conversation: string;
  stale: Flag;
  /** JSON: the ids that each of its files held when it was written. */
  files: string;
}

export type NewRecord = Pick<MemoryRecord, "conversation" | "document" | "text"> & Partial<Omit<MemoryRecord, "id">>;

/** Whom a record concerns: by default, whoever said it. */
export function concernsOf({ about, subject }: Pick<MemoryRecord, "about" | "subject">): SpeakerId[] {
  return about !== "[]" ? JSON.parse(about) : subject ? [subject] : [];
}

/** An older home has episodes that give only times and a count. They are kept, and never shown. */
export function isBlank({ document, validFrom, authored }: MemoryRecord): boolean {
  return document === "episode" && validFrom === null && !authored;
}

export const sourcesOf = statement((db, { record }: { record: number }) =>
  db.selectFrom("recordSources").select(["message", "speaker"]).where("record", "=", record),
);

export const sourceTimesOf = statement((db, { record }: { record: number }) =>
  db
    .selectFrom("recordSources")
    .leftJoin("messages", "messages.id", "recordSources.message")
    .select(({ fn }) => fn.coalesce("messages.at", "recordSources.saidAt").as("at"))
    .where("record", "=", record),
);

export const derivedFrom = statement((db, { message }: { message: number }) =>
  db.selectFrom("recordSources").select("record").where("message", "=", message),
);

const byId = statement((db, { id }: { id: number }) =>
  db.selectFrom("records").select(RECORD_COLUMNS).where("id", "=", id),
);

/** Whatever its audience. For the operator and for changes; a prompt gets its records from `visible.ts`. */
export async function findRecord(session: Session, id: number): Promise<MemoryRecord | undefined> {
  return (await byId(session, { id }))[0];
}

/** The record that now stands in this one's place, which may be itself. */
export async function latestOf(session: Session, record: MemoryRecord): Promise<MemoryRecord> {
  return record.supersededBy === null
    ? record
    : latestOf(session, onlyRow(await byId(session, { id: record.supersededBy })));
}

export function recordsIn({ db }: Session, conversation: string): Promise<MemoryRecord[]> {
  return db
    .selectFrom("records")
    .select(RECORD_COLUMNS)
    .where("conversation", "=", conversation)
    .orderBy("id")
    .execute();
}

/** One that says the very same, and is active or was struck out by the operator. */
export function findTwin(
  { db }: Session,
  { conversation, document, text, subject = null, about = "[]", validFrom = null }: NewRecord,
): Promise<MemoryRecord | undefined> {
  return db
    .selectFrom("records")
    .select(RECORD_COLUMNS)
    .where((eb) => eb.and({ conversation, document, text }))
    .$if(document !== "alias" || about === "[]", (it) => it.where("subject", subject === null ? "is" : "=", subject))
    .$if(document === "alias", (it) => it.where("about", "=", about))
    .$if(document === "episode", (it) => it.where("validFrom", validFrom === null ? "is" : "=", validFrom))
    .where((eb) => eb.or([eb("state", "=", "active"), eb("authored", "=", 1)]))
    .orderBy("state")
    .executeTakeFirst();
}

/** Reads `r7`, as prompts and commands write it. */
export function recordIdOf(text: string): number | null {
  return /^r[1-9]\d{0,14}$/i.test(text) ? Number(text.slice(1)) : null;
}

/** Reads one end of the time in which a record holds. A date alone includes its whole day. */
export function readBound(end: "validFrom" | "validTo", text: string, now: number, timezone: string): number | null {
  return readInstant(end === "validTo" ? text.replace(/^\d{4}-\d\d-\d\d$/, "$&T23:59:59") : text, now, timezone);
}

/** A way to look records up. Facets only narrow the search: what they find must still pass `maySee`. */
export type Facet = { by: "conversation" | "subject"; key: string } | { by: "promoted" | "all"; key: "" };

export function facetsFor(audience: Audience): Facet[] {
  const { speakers, seesPromoted, isOpen } = audience;
  if (isOpen) return [{ by: "all", key: "" }];
  return [
    ...placesOf(audience).map((key) => ({ by: "conversation", key }) as const),
    ...speakers.map((key) => ({ by: "subject", key }) as const),
    ...(seesPromoted ? [{ by: "promoted", key: "" } as const] : []),
  ];
}

export function facetsOf({ conversation, subject, promoted }: MemoryRecord): Facet[] {
  const own = facetsFor({
    conversations: [conversation],
    speakers: subject ? [subject] : [],
    seesPromoted: promoted === 1,
    isOpen: false,
  });
  return [...own, { by: "all", key: "" }];
}

/** The newest of a conversation's beliefs that have no importance or keywords yet. */
export function unlabelledIn({ db }: Session, conversation: string, limit: number): Promise<MemoryRecord[]> {
  return db
    .selectFrom("records")
    .select(RECORD_COLUMNS)
    .where((eb) => eb.and({ conversation, state: "active" }))
    .where("document", "in", DOCUMENTS)
    .where("keywords", "is", null)
    .orderBy("id", "desc")
    .limit(limit)
    .execute();
}
