import { hash } from "node:crypto";
import { type Document, parseDocument } from "yaml";
import { z } from "zod";
import { type CodedText, printable } from "../../src/base/index.js";
import { MAX_RECORD_LENGTH, MAX_TITLE_LENGTH, type Revision } from "../../src/memory/index.js";
import { FLAWS } from "./texts.js";

/** The operator's mistake. */
export class BrokenFile extends Error {
  constructor(readonly flaw: CodedText) {
    super(flaw.en);
  }
}

/** One line, in which nothing is a link, an image, HTML, a block id or a control character. */
export function toMarkdown(text: string): string {
  return printable(text.replace(/\s+/g, " "))
    .replace(/[\\[\]<>^`%#]/g, "\\$&")
    .trim();
}

function fromMarkdown(text: string): string {
  return text
    .replace(/\\([\\[\]<>^`%#])/g, "$1")
    .replace(/\s+/g, " ")
    .trim();
}

function plainOf(text: string): string {
  return fromMarkdown(toMarkdown(text));
}

const MARK_LENGTH = 6;

function markOf(plain: string): string {
  return hash("sha256", plain, "hex").slice(0, MARK_LENGTH);
}

type Details = Required<Omit<Revision, "text">>;

/** The parts of the line under an entry that may be edited: `**title**` at its start, and `from → to` at its end. */
function detailsIn(note: string): Details {
  const [, title = "", rest = note] = /^\*\*(.*)\*\*(.*)$/.exec(note) ?? [];
  const [validFrom = "", validTo = ""] = /([^·]*)(?:→|-\\?>)([^·]*)$/.exec(rest)?.slice(1) ?? [];
  return { title: fromMarkdown(title), validFrom: validFrom.trim(), validTo: validTo.trim() };
}

const dateSchema = z.iso.date().or(z.literal(""));

function areValid({ title, validFrom, validTo }: Details): boolean {
  const areDates = [validFrom, validTo].every((date) => dateSchema.safeParse(date).success);
  return areDates && title.length <= MAX_TITLE_LENGTH && (!validTo || validFrom <= validTo);
}

/** What the operator has changed in an entry since it got this mark, or null. A mark of an earlier release covers only the text. */
export function revisionOf({ text, details }: Entry, mark = ""): Revision | null {
  if (mark.slice(0, MARK_LENGTH) !== markOf(text)) return { ...details, text };
  const ofDetails = mark.slice(MARK_LENGTH);
  return details && ofDetails && ofDetails !== markOf(JSON.stringify(details)) ? details : null;
}

/** A bullet or a paragraph. `id` is its Obsidian block id, and `heading` the subheading that it stands under. */
export interface Entry {
  id: number | null;
  text: string;
  heading: string | null;
  /** Absent if the file has no line of details for it. */
  details?: Details;
}

export interface List {
  frontMatter: Document;
  /** What each entry was when the file was written, so that an edit can be told from a stale copy without the store. */
  marks: Map<number, string>;
  /** A string is a line of the operator's that is no entry, such as a heading or a quote. It is kept as it is. */
  blocks: (Entry | string)[];
}

const marksSchema = z
  .object({
    written: z
      .string()
      .regex(/^(r\d+:\w+\s*)*$/)
      .nullish(),
  })
  .nullable();

function readFrontMatter(yaml: string): Omit<List, "blocks"> {
  const frontMatter = parseDocument(yaml);
  const read = frontMatter.errors.length === 0 ? marksSchema.safeParse(frontMatter.toJS()) : undefined;
  if (!read?.success) throw new BrokenFile(FLAWS.badFrontMatter);
  const marks = [...(read.data?.written ?? "").matchAll(/r(\d+):(\w+)/g)];
  return { frontMatter, marks: new Map(marks.map(([, id, mark]) => [Number(id), mark as string])) };
}

const BLOCK_ID = /(?<!\\)\^r(\d+)/;
/** The line of details that we write under each entry. It repeats the id, since a new bullet may be typed between the two. */
const NOTE = /^\s*> · (?:r(\d+) · )?(.*)$/s;

export function readList(text: string): List {
  const lines = text.split(/\r\n?|\n/).map((line) => line.trimEnd());
  const end = lines[0] === "---" ? lines.indexOf("---", 1) : 0;
  if (end < 0) throw new BrokenFile(FLAWS.openFrontMatter);

  const blocks: List["blocks"] = [];
  const details = new Map<number, Details>();
  let heading: string | null = null;
  let open: Entry | undefined;
  for (const line of lines.slice(end && end + 1)) {
    if (/^(<{7}|={7}|>{7})/.test(line)) throw new BrokenFile(FLAWS.conflict);
    const [bullet = ""] = /^\s*(?:[-*+]|\d+\.)(?:\s+|$)/.exec(line) ?? [];
    if (line === "" || /^\s*(#{1,6}\s|>|---$)/.test(line)) {
      heading = /^#{2,6}\s+(.{1,60})/.exec(line)?.[1] ?? heading;
      const [isNote, id, note = ""] = NOTE.exec(line) ?? [];
      if (!isNote) blocks.push(line);
      else if (id) details.set(Number(id), detailsIn(note));
      open = undefined;
    } else if (open && !bullet && !BLOCK_ID.test(open.text)) {
      open.text += ` ${line}`;
    } else {
      open = { id: null, text: line.slice(bullet.length), heading };
      blocks.push(open);
    }
  }

  const head = readFrontMatter(lines.slice(1, end).join("\n"));
  const seen = new Set<number>();
  for (const entry of entriesOf({ blocks })) {
    entry.id = Number(BLOCK_ID.exec(entry.text)?.[1]) || null;
    entry.text = fromMarkdown(entry.text.replace(BLOCK_ID, " ")); // people also type after the id
    if (entry.text.length > MAX_RECORD_LENGTH) throw new BrokenFile(FLAWS.longEntry(MAX_RECORD_LENGTH));
    if (entry.id && seen.has(entry.id)) throw new BrokenFile(FLAWS.sameId(entry.id));
    if (entry.id) seen.add(entry.id);
    entry.details = details.get(entry.id ?? 0);
    if (entry.details && !areValid(entry.details) && revisionOf(entry, head.marks.get(entry.id ?? 0)))
      throw new BrokenFile(FLAWS.badDetails(MAX_TITLE_LENGTH));
  }
  return { ...head, blocks: blocks.filter((it) => typeof it === "string" || it.text) };
}

export function entriesOf({ blocks }: Pick<List, "blocks">): Entry[] {
  return blocks.filter((block) => typeof block !== "string");
}

/** Whether the operator has put anything in it but entries. */
export function hasOwnLines({ blocks, frontMatter }: List): boolean {
  const keys = Object.keys(frontMatter.toJS() ?? {});
  return (
    keys.some((key) => key !== "written") ||
    blocks.some((block) => typeof block === "string" && block !== "" && !block.startsWith("# "))
  );
}

export interface Item {
  id: number;
  text: string;
  note: string;
  /** The records that it has superseded, whose place in the file it takes. */
  formerIds: number[];
}

/** Writes `items` into a list: each where it stood, new ones at the end, and the operator's other lines as they were. */
export function renderList(list: List, items: readonly Item[]): string {
  const places = new Map<number | string, Item>();
  for (const item of items) for (const key of [plainOf(item.text), item.id, ...item.formerIds]) places.set(key, item);
  const left = new Set(items);
  const lineOf = (item: Item | undefined): string[] =>
    item && left.delete(item) ? [`- ${toMarkdown(item.text)} ^r${item.id}\n  > · r${item.id} · ${item.note}`] : [];
  const kept = list.blocks.flatMap((block) =>
    typeof block === "string" ? block : lineOf(places.get(block.id ?? 0) ?? places.get(block.text)),
  );
  while (kept.at(-1) === "") kept.pop();

  const frontMatter = list.frontMatter.clone();
  const marks = items.map(
    ({ id, text, note }) => `r${id}:${markOf(plainOf(text))}${markOf(JSON.stringify(detailsIn(note)))}`,
  );
  frontMatter.set("written", marks.join(" "));
  return `---\n${frontMatter.toString({ lineWidth: 0 })}---\n${[...kept, ...items.flatMap(lineOf)].join("\n")}\n`;
}
