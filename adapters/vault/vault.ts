import { existsSync, mkdirSync, readdirSync, readFileSync, renameSync, rmSync, statSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import type { CodedText, Text } from "../../src/base/index.js";
import { findConversation, SELF } from "../../src/chat/index.js";
import {
  applyEdits,
  contentsOf,
  dropLostMirrors,
  listMirrors,
  markMirrored,
  mirroredFiles,
} from "../../src/memory/index.js";
import { clearAlert, raiseAlert, type Transactions, type Tx } from "../../src/store/index.js";
import { editableIn, editsIn, type Reading, readFolder } from "./edits.js";
import { folderOf, GENERATED, isGenerated, renderFolder } from "./layout.js";
import { entriesOf, hasOwnLines, renderList, revisionOf } from "./markdown.js";
import { ALERT, leftAlone } from "./texts.js";

/** A Markdown view of memory, in step with the store. The store is the truth, and the operator's edits flow back into it. */
export class Vault {
  readonly #root: string;
  readonly #transactions: Pick<Transactions, "run">;
  /** By conversation: its files' sizes and times when it was last read. */
  readonly #looks = new Map<string, string>();
  #after = "";

  constructor(root: string, transactions: Pick<Transactions, "run">) {
    this.#root = root;
    this.#transactions = transactions;
  }

  /** Brings every folder into step. Returns the problems with files that were left alone. */
  async syncAll(): Promise<Text[]> {
    const problems: Text[] = [];
    for (const { conversation } of await this.#transactions.run((tx) => listMirrors(tx, { after: "" }, 1_000_000)))
      problems.push(...(await this.#sync(conversation)));
    return problems;
  }

  /** One bounded round: the folders that the store has changed, and the next `count` to look at for edits. */
  async syncSome(count: number): Promise<void> {
    const [stale, next] = await this.#transactions.run(async (tx) => [
      await listMirrors(tx, { stale: true }, count),
      await listMirrors(tx, { after: this.#after }, count),
    ]);
    this.#after = next?.[count - 1]?.conversation ?? "";
    const edited = (next ?? []).filter(
      ({ conversation }) => this.#look(conversation) !== this.#looks.get(conversation),
    );
    for (const conversation of new Set([...(stale ?? []), ...edited].map((it) => it.conversation)))
      await this.#sync(conversation);
  }

  /** Takes out all that we wrote, and leaves what is the operator's. Returns the files that may still hold records. */
  static clear(root: string): string[] {
    const within = (part: string): string[] =>
      existsSync(join(root, part)) ? readdirSync(join(root, part)).map((name) => `${part}/${name}`) : [];
    return [SELF, ...within("people"), ...within("groups")].flatMap((name) => {
      const folder = join(root, name);
      if (!statSync(folder, { throwIfNoEntry: false })?.isDirectory()) return [];
      const { files, broken } = readFolder(folder);
      const kept = [...broken.keys()];
      for (const file of GENERATED) rmSync(join(folder, file), { force: true });
      for (const [file, { list }] of files) {
        if (entriesOf(list).some((entry) => revisionOf(entry, list.marks.get(entry.id ?? 0)))) kept.push(file);
        else if (hasOwnLines(list)) replace(join(folder, file), renderList(list, []));
        else rmSync(join(folder, file));
      }
      removeIfEmpty(folder);
      return kept.map((file) => `vault/${name}/${file}`);
    });
  }

  /** Edits commit before any file is written, so a crash in between only reads them again. */
  async #sync(conversation: string): Promise<Text[]> {
    const folder = join(this.#root, folderOf(conversation));
    // Taken first, so that an edit made at any moment from here on is seen by the next round.
    const look = this.#look(conversation);
    const reading = await this.#transactions.run((tx) => takeEdits(tx, conversation, folder));
    return this.#transactions.run(async (tx) => {
      await write(tx, conversation, folder, reading);
      this.#looks.set(conversation, look);
      const broken = [...reading.broken].map(([file, flaw]): [string, CodedText] => [
        `vault/${folderOf(conversation)}/${file}`,
        flaw,
      ]);
      const cause = `vault:${conversation}`;
      await (broken.length > 0
        ? raiseAlert(tx, { cause, problem: ALERT.broken(broken), fix: ALERT.correct })
        : clearAlert(tx, cause));
      return broken.map((each) => leftAlone(...each));
    });
  }

  #look(conversation: string): string {
    const folder = join(this.#root, folderOf(conversation));
    const stats = editableIn(folder).map(
      (file) => [file, statSync(join(folder, file), { throwIfNoEntry: false })] as const,
    );
    return stats.map(([file, it]) => `${file} ${it?.size} ${it?.mtimeMs}`).join();
  }
}

async function takeEdits(tx: Tx, conversation: string, folder: string): Promise<Reading> {
  const reading = readFolder(folder);
  // A folder that has gone altogether was moved, or not yet made. That is no wish to forget everything.
  const chat = await findConversation(tx, conversation);
  if (!existsSync(folder) || !chat) return reading;
  const written = await mirroredFiles(tx, conversation);
  await applyEdits(tx, conversation, editsIn(reading, written, conversation, chat.speaker));
  return reading;
}

/** A file that has changed since it was read is left for the next round. */
async function write(tx: Tx, conversation: string, folder: string, { files: read, broken }: Reading): Promise<void> {
  const lists = new Map([...read].map(([file, { list }]) => [file, list]));
  const rendered = renderFolder(conversation, await contentsOf(tx, conversation), lists, tx.settings.persona.timezone);
  const written: Record<string, number[]> = await mirroredFiles(tx, conversation);
  for (const file of new Set([...rendered.keys(), ...read.keys(), ...GENERATED])) {
    if (broken.has(file)) continue;
    const path = join(folder, file);
    const now = existsSync(path) ? readFileSync(path) : undefined;
    const before = read.get(file)?.bytes;
    if (!isGenerated(file) && !(now && before ? now.equals(before) : now === before)) continue;
    const { text, ids } = rendered.get(file) ?? {};
    // A file that the operator has only just made, and not yet written in, stays.
    const list = lists.get(file);
    if (text === undefined && (!list || list.marks.size + entriesOf(list).length > 0)) rmSync(path, { force: true });
    else if (text !== undefined && text !== now?.toString()) replace(path, text);
    if (ids?.length) written[file] = ids;
    else delete written[file];
  }
  for (const file of Object.keys(written))
    if (!rendered.has(file) && !existsSync(join(folder, file))) delete written[file];
  await markMirrored(tx, conversation, written);
  removeIfEmpty(folder);
  await dropLostMirrors(tx, conversation);
}

/** Its name is a person's number. */
function removeIfEmpty(folder: string): void {
  if (
    existsSync(folder) &&
    readdirSync(folder, { recursive: true, withFileTypes: true }).every((it) => it.isDirectory())
  )
    rmSync(folder, { recursive: true });
}

function replace(path: string, text: string): void {
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  writeFileSync(`${path}.part`, text, { mode: 0o600 });
  renameSync(`${path}.part`, path);
}
