import { t, UserError } from "../base/text.js";
import { findConversation, SELF } from "../chat/conversations.js";
import { containsWords } from "../store/statement.js";
import type { Tx } from "../store/transaction.js";
import { addRecord, endRecord, setPinned, setPromoted } from "./changes.js";
import {
  findRecord,
  findTwin,
  latestOf,
  MAX_RECORD_LENGTH,
  MAX_TITLE_LENGTH,
  type MemoryRecord,
  type NewRecord,
  RECORD_COLUMNS,
  readBound,
  recordIdOf,
  type Source,
  sourcesOf,
} from "./records.js";
import { dayOf } from "./wording.js";

export async function knownRecord(tx: Tx, name: string): Promise<MemoryRecord> {
  const record = await findRecord(tx, recordIdOf(name) ?? 0);
  if (!record)
    throw new UserError(
      t(
        '没有这条记忆。编号可用 "memory search" 查看，例如 r7。',
        'There is no such record. "memory search" shows their ids, such as r7.',
      ),
    );
  return record;
}

function checkText(text: string): void {
  if (!text.trim() || text.length > MAX_RECORD_LENGTH)
    throw new UserError(
      t(`一条记忆应为 1 到 ${MAX_RECORD_LENGTH} 个字。`, `A record holds 1 to ${MAX_RECORD_LENGTH} characters.`),
    );
}

const DETAILS = ["title", "validFrom", "validTo"] as const;
type Wording = Pick<MemoryRecord, "text" | (typeof DETAILS)[number]>;

/** What the operator typed. An empty string clears a title or a date. */
export type Revision = Partial<Record<keyof Wording, string>>;

/** New words may contradict the old title and dates, so with them only those that are given again are kept. */
export function revised({ now, settings }: Tx, old: Wording, revision: Revision): Wording {
  const { timezone } = settings.persona;
  const { text = old.text } = revision;
  const kept = text === old.text ? old : { title: null, validFrom: null, validTo: null };
  const boundOf = (end: "validFrom" | "validTo"): number | null => {
    const [given, before] = [revision[end]?.trim(), old[end]];
    if (given === undefined) return kept[end];
    // Forms show only the day, and one that is left as it was keeps its hour.
    if (before !== null && given === dayOf(before, timezone)) return before;
    const at = readBound(end, given, now, timezone);
    if (at !== null || given === "") return at;
    throw new UserError(
      t("日期请写成 2026-05-01 或 2026-05-01T09:00 这样。", "Write a date as in 2026-05-01 or 2026-05-01T09:00."),
    );
  };
  const title = revision.title === undefined ? kept.title : revision.title.trim() || null;
  return { text, title, validFrom: boundOf("validFrom"), validTo: boundOf("validTo") };
}

export function isWorded(record: Wording, wording: Wording): boolean {
  return record.text === wording.text && DETAILS.every((key) => record[key] === wording[key]);
}

export interface Correction {
  record: MemoryRecord;
  /** The version that it was made from. */
  old: MemoryRecord;
  /** What that had, and this lost for not being given again. */
  dropped: (typeof DETAILS)[number][];
}

/** Puts the operator's words in a belief's place, at once and for the same audience. It takes over the old one's sources. */
export async function correct(tx: Tx, named: MemoryRecord, revision: Revision): Promise<Correction> {
  const old = await latestOf(tx, named);
  const wording = revised(tx, old, revision);
  checkText(wording.text);
  checkDetails(wording);
  if (isWorded(old, wording) && old.state === "active" && old.authored) return { record: old, old, dropped: [] };
  const { conversation, document, kind, subject, about, importance, promoted, offered, vaultFile } = old;
  const fields = { conversation, document, kind, subject, about, importance, promoted, offered, vaultFile };
  const pin = old.pinnedByOperator ? ({ tended: "pinned", pinnedByOperator: 1 } as const) : {};
  const record = await addRecord(
    tx,
    { ...fields, ...pin, ...wording, authored: 1 },
    await sourcesOf(tx, { record: old.id }),
  );
  await endRecord(tx, old, record, { isOperators: true });
  const dropped = DETAILS.filter((key) => revision[key] === undefined && old[key] !== record[key]);
  return { record, old, dropped };
}

function checkDetails({ title, validFrom, validTo }: Wording): void {
  if (title && title.length > MAX_TITLE_LENGTH)
    throw new UserError(
      t(`标题最多 ${MAX_TITLE_LENGTH} 个字。`, `A title holds at most ${MAX_TITLE_LENGTH} characters.`),
    );
  if (validFrom !== null && validTo !== null && validTo < validFrom)
    throw new UserError(t("截止日期不能早于开始日期。", "It cannot stop being true before it starts."));
}

export async function authorRecord(tx: Tx, record: NewRecord): Promise<MemoryRecord> {
  checkText(record.text);
  const twin = await findTwin(tx, record);
  return twin?.state === "active" ? twin : addRecord(tx, { importance: 3, ...record, authored: 1 }, []);
}

/** Adds the operator's words to one conversation's memory, or with null to every one's. */
export async function teach(
  tx: Tx,
  { conversation, text, pinned }: { conversation: string | null; text: string; pinned?: boolean },
): Promise<MemoryRecord> {
  if (conversation !== null && !(await findConversation(tx, conversation)))
    throw new UserError(
      t(
        "没有这个对话。请写成 qq:group:500 这样，而且那里要有人说过话。",
        "There is no such conversation. Write it as in qq:group:500, once something has been said there.",
      ),
    );
  const record = await authorRecord(tx, { conversation: conversation ?? SELF, document: "memory", text: text.trim() });
  if (conversation === null) await setPromoted(tx, record, 1);
  return pinned ? setPinned(tx, record, true) : record;
}

/** Retires a record on the operator's word. It stays as history, so that consolidation does not learn it again. */
export async function retireRecord(tx: Tx, record: MemoryRecord): Promise<void> {
  const latest = await latestOf(tx, record);
  if (latest.state === "active") await endRecord(tx, latest, null, { isOperators: true });
}

/** The record whose id is `which`, or else the active ones that hold its words. At most six. */
export function recordsNamed(tx: Tx, which: string): Promise<MemoryRecord[]> {
  const id = recordIdOf(which);
  return tx.db
    .selectFrom("records")
    .select(RECORD_COLUMNS)
    .where((eb) => (id ? eb("id", "=", id) : eb.and([eb("state", "=", "active"), containsWords("text", which)])))
    .limit(6)
    .execute();
}

const CAPS = { observation: 50, alias: 200 };

/** Keeps an observation or an alias, once. Past its conversation's cap, the oldest that the operator did not write goes. */
export async function addNote(
  tx: Tx,
  record: NewRecord & { document: keyof typeof CAPS },
  sources: readonly Source[],
): Promise<void> {
  if (await findTwin(tx, record)) return;
  await addRecord(tx, record, sources);
  const excess = await tx.db
    .selectFrom("records")
    .select(RECORD_COLUMNS)
    .where((eb) =>
      eb.and({ conversation: record.conversation, state: "active", document: record.document, authored: 0 }),
    )
    .where("pinnedByOperator", "=", 0)
    .orderBy("id", "desc")
    .limit(1)
    .offset(CAPS[record.document])
    .executeTakeFirst();
  if (excess) await endRecord(tx, excess, null);
}
