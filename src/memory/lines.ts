import { dateOf, localTime } from "../local-time.js";
import { quote, quoteShort } from "../turn/quoting.js";
import type { MemoryRecord } from "./records.js";
import type { MemoryWording } from "./wording.js";

export function dayOf(at: number, timezone: string): string {
  return dateOf(localTime(at, timezone));
}

/** A record as a prompt shows it. Its text came from people, so it is quoted like theirs. */
export function recordLine(record: MemoryRecord, wording: MemoryWording, timezone: string, maxLength = 300): string {
  const { id, document, text, title, subject, epistemic, validFrom, validTo, state, authored, createdAt } = record;
  const [from, to] = [validFrom, validTo].map((at) => (at === null ? "" : dayOf(at, timezone)));
  const notes = [
    wording.documents[document],
    subject,
    authored ? wording.authored : epistemic && wording.epistemics[epistemic],
    from || to ? `${from}→${to}` : dayOf(createdAt, timezone),
    state !== "active" && wording.past,
  ];
  const partial = text.length > maxLength ? ` ${wording.partial(text.length)}` : "";
  return `r${id} [${notes.filter(Boolean).join(", ")}] ${title ? `${quote(title)}: ` : ""}${quoteShort(text, maxLength)}${partial}`;
}
