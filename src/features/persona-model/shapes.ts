import type { MemoryRecord } from "../../memory/records.js";
import { type Pattern, refOf, type Support } from "./patterns.js";
import type { Redaction } from "./redact.js";
import type { Point, ShownPattern } from "./schema.js";

export function iso(at: number): string {
  return new Date(at).toISOString();
}

export function isoOrNull(at: number | null | undefined): string | null {
  return typeof at === "number" ? iso(at) : null;
}

export function receiptOf(record: number): string {
  return `receipt${record}`;
}

/** A record as it stood at a time by which it had been made. */
export function asOf(record: MemoryRecord, at: number): MemoryRecord {
  return (record.endedAt ?? at) > at ? { ...record, state: "active", supersededBy: null, endedAt: null } : record;
}

export function pointOf(record: MemoryRecord, view: Redaction): Point {
  const { id, title, document, kind, epistemic, subject, supersededBy } = record;
  return {
    id: `r${id}`,
    content: view.text(record.text),
    title: title && view.text(title),
    document,
    kind,
    epistemic,
    subject: subject && view.id(subject),
    audience: { conversation: view.id(record.conversation), promoted: record.promoted === 1 },
    status: record.state,
    superseded_by: supersededBy === null ? null : `r${supersededBy}`,
    authored: record.authored === 1,
    valid_from: isoOrNull(record.validFrom),
    valid_until: isoOrNull(record.validTo),
    created_at: iso(record.createdAt),
    ended_at: isoOrNull(record.endedAt),
    receipt: receiptOf(id),
  };
}

export function shownPattern(pattern: Pattern, view: Redaction): ShownPattern {
  const { members, subjects, days, records }: Support = JSON.parse(pattern.support);
  return {
    id: refOf(pattern),
    content: view.text(pattern.text),
    topic: view.text(pattern.topic),
    audience: { conversation: view.id(pattern.conversation), promoted: false },
    subjects: subjects.map(view.id),
    members,
    days,
    receipts: records.map(receiptOf),
    created_at: iso(pattern.createdAt),
  };
}
