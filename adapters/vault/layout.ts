import { stampOf } from "../../src/base/index.js";
import { SELF } from "../../src/chat/index.js";
import type { Contents } from "../../src/memory/index.js";
import { DOCUMENTS, dayOf, type MemoryRecord, type NewRecord } from "../../src/memory/index.js";
import { hasOwnLines, type List, readList, renderList, toMarkdown } from "./markdown.js";

/** An id as a file name that is valid everywhere, and distinct even where case is not. Names never become paths. */
function fileNameOf(id: string): string {
  return id
    .replace(/[^a-z\d:]/g, (unit) => `_${unit.charCodeAt(0).toString(16).padStart(4, "0")}`)
    .replaceAll(":", "-");
}

function idOf(fileName: string): string {
  return fileName
    .replaceAll("-", ":")
    .replace(/_([\da-f]{4})/g, (_, code) => String.fromCharCode(Number.parseInt(code, 16)));
}

export function folderOf(conversation: string): string {
  if (conversation === SELF) return SELF;
  const [connector, kind, ...peer] = conversation.split(":");
  const name = fileNameOf([connector, ...(kind === "private" || kind === "group" ? [] : [kind]), ...peer].join(":"));
  return `${kind === "private" ? "people" : "groups"}/${name}`;
}

/** The folders whose files the operator may edit. */
export const EDITABLE = ["sections", "entities", "observations"];
const ARCHIVE = "observations/archived.md";
export const GENERATED = [ARCHIVE, "index.md", "log.md"];

export function isGenerated(file: string): boolean {
  return GENERATED.includes(file);
}

function fileOf({ conversation, document, subject, vaultFile }: MemoryRecord): string {
  if (vaultFile) return vaultFile;
  if (document === "observation") return "observations/open.md";
  const isAboutAMember =
    subject && !conversation.includes(":private:") && ["memory", "impression", "alias"].includes(document);
  return isAboutAMember ? `entities/${fileNameOf(subject)}.md` : `sections/${document}.md`;
}

/** What an entry that the operator adds to a file is. */
export function recordIn(
  file: string,
  conversation: string,
  speaker: string | null,
): Omit<NewRecord, "conversation" | "text"> {
  const [folder, name = ""] = file.replace(/\.md$/i, "").split("/");
  const document =
    folder === "observations"
      ? "observation"
      : (DOCUMENTS.find((it) => folder === "sections" && it === name) ?? "memory");
  const member =
    folder === "entities" && /^[\w-]+:[\w.@-]+$/.test(idOf(name)) && conversation !== SELF ? idOf(name) : null;
  return { document, subject: document === "self" ? null : (speaker ?? member), vaultFile: file };
}

export interface Rendered {
  text: string;
  ids: number[];
}

/** Every file of one conversation's folder, by its path in it. `existing` lists keep the operator's own lines. */
export function renderFolder(
  conversation: string,
  { title, records, log }: Contents,
  existing: ReadonlyMap<string, List>,
  timezone: string,
): Map<string, Rendered> {
  const files = new Map<string, Rendered>();
  const lists = new Map<string, MemoryRecord[]>();
  for (const record of records.filter(({ state }) => state === "active")) {
    if (!lists.get(fileOf(record))?.push(record)) lists.set(fileOf(record), [record]);
  }
  const noteOn = ({
    title,
    document,
    kind,
    epistemic,
    subject,
    authored,
    promoted,
    offered,
    createdAt,
    validFrom,
    validTo,
  }: MemoryRecord): string => {
    const validity =
      (validFrom ?? validTo) !== null &&
      [validFrom, validTo].map((at) => (at === null ? "" : dayOf(at, timezone))).join(" → ");
    const notes = [
      title && `**${toMarkdown(title)}**`,
      kind ?? document,
      subject,
      authored ? "authored" : epistemic,
      promoted && "promoted",
      offered && "offered for promotion",
      dayOf(createdAt, timezone),
      validity,
    ];
    return notes.filter(Boolean).join(" · ");
  };
  const nameOf = (file: string): string => toMarkdown(file.replace(/\.md$/i, ""));
  for (const [file, list] of existing)
    if (!lists.has(file) && list.marks.size > 0 && hasOwnLines(list)) lists.set(file, []);
  const earlier = new Map(records.map(({ id, supersededBy }) => [supersededBy, id]));
  const formerIds = (id: number): number[] => [earlier.get(id) ?? []].flat().flatMap((it) => [it, ...formerIds(it)]);
  for (const [file, list] of lists) {
    const items = list.map((record) => ({
      id: record.id,
      text: record.text,
      note: noteOn(record),
      formerIds: formerIds(record.id),
    }));
    files.set(file, {
      text: renderList(existing.get(file) ?? readList(`# ${nameOf(file)}`), items),
      ids: list.map(({ id }) => id),
    });
  }
  if (records.length === 0) return files;

  const generate = (file: string, heading: string, lines: string[]): void =>
    void files.set(file, {
      ids: [],
      text: `# ${heading}\n\n> Generated: edits to this file are not kept.\n\n${lines.join("\n")}\n`,
    });
  const archived = records
    .filter(({ document, state }) => document === "observation" && state !== "active")
    .slice(-200);
  if (archived.length > 0)
    generate(
      ARCHIVE,
      "Archived observations",
      archived.map(({ text }) => `- ${toMarkdown(text)}`),
    );
  generate(
    "log.md",
    "Log",
    log.map(({ at, action, record }) => `- ${stampOf(at, timezone)} r${record} ${action}`),
  );
  const links = [...files].map(
    ([file, { ids }]) =>
      `- [${nameOf(file)}](${encodeURI(file).replace(/[()]/g, "\\$&")})${ids.length > 0 ? ` (${ids.length})` : ""}`,
  );
  generate("index.md", title ? `${toMarkdown(title)} (${conversation})` : conversation, links.sort());
  return files;
}
