import { hash } from "node:crypto";
import { parse } from "yaml";
import { z } from "zod";
import { MAX_RECORD_LENGTH, type MemoryRecord } from "../../src/memory/records.js";

/** The operator's mistake. Its message holds none of the file's text. */
export class BrokenFile extends Error {}

/** One line, in which nothing is a link, an image, HTML or a block id. */
export function toMarkdown(text: string): string {
  return text
    .replace(/\s+/g, " ")
    .replace(/[\\[\]<>^`%#]/g, "\\$&")
    .trim();
}

function fromMarkdown(text: string): string {
  return text
    .replace(/\\([\\[\]<>^`%#])/g, "$1")
    .replace(/\s+/g, " ")
    .trim();
}

function markOf(text: string): string {
  return hash("sha256", fromMarkdown(text), "hex").slice(0, 6);
}

/**
 * A list of records, each with an Obsidian block id. The front matter says what each line was when written, so an edit
 * can be told from a stale copy without asking the store.
 */
export function renderList(
  heading: string,
  records: readonly MemoryRecord[],
  noteOn: (record: MemoryRecord) => string,
): string {
  const marks = records.map(({ id, text }) => `r${id}:${markOf(toMarkdown(text))}`).join(" ");
  const lines = records.map((record) => `- ${toMarkdown(record.text)} ^r${record.id}\n  > ${noteOn(record)}`);
  return `---\nwritten: "${marks}"\n---\n# ${heading}\n\n${lines.join("\n")}\n`;
}

export interface Changes {
  added: string[];
  changed: { id: number; text: string }[];
  removed: number[];
}

const frontMatterSchema = z
  .object({
    written: z
      .string()
      .regex(/^(r\d+:\w+\s*)*$/)
      .nullish(),
  })
  .nullable();

function readMarks(yaml: string): Map<number, string> {
  try {
    const written = frontMatterSchema.parse(parse(yaml, { logLevel: "error" }))?.written ?? "";
    return new Map([...written.matchAll(/r(\d+):(\w+)/g)].map(([, id, mark]) => [Number(id), mark as string]));
  } catch {
    throw new BrokenFile("its front matter cannot be read");
  }
}

/** How a list differs from what was written. Each bullet or paragraph is an entry; headings and quoted lines are not. */
export function readChanges(text: string): Changes {
  const lines = text.split(/\r\n?|\n/).map((line) => line.trimEnd());
  const end = lines[0] === "---" ? lines.indexOf("---", 1) : 0;
  if (end < 0) throw new BrokenFile("its front matter has no closing ---");
  const marks = readMarks(lines.slice(1, end).join("\n"));

  const entries: string[] = [];
  let isOpen = false;
  for (const line of lines.slice(end && end + 1)) {
    if (/^(<{7}|={7}|>{7})/.test(line)) throw new BrokenFile("it holds a merge conflict");
    const [bullet = ""] = /^\s*(?:[-*+]|\d+\.)(?:\s+|$)/.exec(line) ?? [];
    const isText = line !== "" && !/^\s*(#{1,6}\s|>|---$)/.test(line);
    if (isText) entries.push(isOpen && !bullet ? `${entries.pop()} ${line}` : line.slice(bullet.length));
    isOpen = isText && !/ \^r\d+$/.test(line);
  }

  const changes: Changes = { added: [], changed: [], removed: [] };
  const seen = new Set<number>();
  for (const entry of entries) {
    // People also type after the id.
    const id = Number(/(?<!\\)\^r(\d+)/.exec(entry)?.[1]);
    const words = entry.replace(/(?<!\\)\^r\d+/, " ");
    const plain = fromMarkdown(words);
    if (plain.length > MAX_RECORD_LENGTH) throw new BrokenFile(`an entry is over ${MAX_RECORD_LENGTH} characters`);
    if (seen.has(id)) throw new BrokenFile(`two entries end in ^r${id}`);
    if (!plain) continue;
    if (id) seen.add(id);
    if (!marks.has(id)) changes.added.push(plain);
    else if (marks.get(id) !== markOf(words)) changes.changed.push({ id, text: plain });
  }
  return { ...changes, removed: [...marks.keys()].filter((id) => !seen.has(id)) };
}
