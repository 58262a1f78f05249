import { existsSync, readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import type { CodedText } from "../../src/base/index.js";
import type { Edit } from "../../src/memory/index.js";
import { EDITABLE, isGenerated, recordIn } from "./layout.js";
import { BrokenFile, entriesOf, type List, readList, revisionOf } from "./markdown.js";
import { FLAWS } from "./texts.js";

const MAX_FILE_BYTES = 8 * 1024 * 1024;

/** One folder as it was read, by each file's path in it. */
export interface Reading {
  files: Map<string, { bytes: Buffer; list: List }>;
  /** Why each of these is left alone. */
  broken: Map<string, CodedText>;
}

export function editableIn(folder: string): string[] {
  return EDITABLE.filter((part) => existsSync(join(folder, part))).flatMap((part) =>
    readdirSync(join(folder, part), { withFileTypes: true })
      .filter((entry) => entry.isFile() && /^[^.].*\.md$/i.test(entry.name))
      .map(({ name }) => `${part}/${name}`)
      .filter((file) => !isGenerated(file)),
  );
}

export function readFolder(folder: string): Reading {
  const reading: Reading = { files: new Map(), broken: new Map() };
  for (const file of editableIn(folder)) {
    try {
      if (statSync(join(folder, file)).size > MAX_FILE_BYTES) throw new BrokenFile(FLAWS.tooLarge);
      const bytes = readFileSync(join(folder, file));
      reading.files.set(file, { bytes, list: readList(new TextDecoder("utf-8", { fatal: true }).decode(bytes)) });
    } catch (error) {
      const { code = "" } = error as NodeJS.ErrnoException;
      const why = code.startsWith("ERR_ENCODING") ? FLAWS.notUtf8 : FLAWS.unreadable(code);
      reading.broken.set(file, error instanceof BrokenFile ? error.flaw : why);
    }
  }
  return reading;
}

/** What the operator has done since `written` was written. `speaker` is whom a private chat is with. */
export function editsIn(
  { files, broken }: Reading,
  written: Record<string, number[]>,
  conversation: string,
  speaker: string | null,
): Edit[] {
  const edits: Edit[] = [];
  const present = new Set<number | null>();
  const expected = Object.entries(written).flatMap(([file, ids]) => (files.has(file) || broken.has(file) ? [] : ids));
  for (const [file, { bytes, list }] of files) {
    // A file of no length may be one that an editor is in the middle of saving.
    expected.push(...(list.marks.size > 0 || bytes.length === 0 ? list.marks.keys() : (written[file] ?? [])));
    for (const entry of entriesOf(list)) {
      const { id, text, heading, details } = entry;
      present.add(id);
      const mark = list.marks.get(id ?? 0);
      const revision = revisionOf(entry, mark);
      if (mark === undefined)
        edits.push({ add: { ...recordIn(file, conversation, speaker), text, title: heading }, was: id, details });
      else if (id && revision) edits.push({ change: id, to: revision });
    }
  }
  // An entry that is in another file was moved, not deleted.
  return [...expected.filter((id) => !present.has(id)).map((remove) => ({ remove })), ...edits];
}
