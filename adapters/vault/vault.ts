import { existsSync, mkdirSync, readdirSync, readFileSync, renameSync, rmSync, statSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { clear, raise } from "../../src/alerts/alerts.js";
import { getConversation } from "../../src/inbox/conversations.js";
import { applyEdits, contentsOf, type Edit, getMirror, listMirrors, markMirrored } from "../../src/memory/mirror.js";
import type { Transactions, Tx } from "../../src/store/transaction.js";
import { EDITABLE, folderOf, isGenerated, recordIn, renderFolder } from "./layout.js";
import { BrokenFile, readChanges } from "./markdown.js";

const MAX_FILE_BYTES = 8 * 1024 * 1024;

interface Reading {
  /** By path in the folder: the bytes that were read. */
  files: Map<string, Buffer>;
  /** By path: why it is left alone. */
  broken: Map<string, string>;
}

/** A Markdown view of memory, in step with the store. The store is the truth, and the operator's edits flow back into it. */
export class Vault {
  readonly #root: string;
  readonly #transactions: Pick<Transactions, "run">;
  /** By conversation: its files' sizes and times when it was last in step. */
  readonly #looks = new Map<string, string>();
  #after = "";

  constructor(root: string, transactions: Pick<Transactions, "run">) {
    this.#root = root;
    this.#transactions = transactions;
  }

  /** Brings every folder into step. Returns the problems with files that were left alone. */
  async syncAll(): Promise<string[]> {
    const problems: string[] = [];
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

  /** Edits commit before any file is written, so a crash in between only reads them again. */
  async #sync(conversation: string): Promise<string[]> {
    const folder = join(this.#root, folderOf(conversation));
    const reading = await this.#transactions.run((tx) => takeEdits(tx, conversation, folder));
    return this.#transactions.run(async (tx) => {
      const isInStep = await write(tx, conversation, folder, reading);
      if (isInStep) this.#looks.set(conversation, this.#look(conversation));
      else this.#looks.delete(conversation);
      const problems = [...reading.broken].map(
        ([file, why]) => `vault/${folderOf(conversation)}/${file} is left alone, as ${why}.`,
      );
      const cause = `vault:${conversation}`;
      const fix = "Correct it. Until then it may hold what has since been changed or forgotten.";
      await (problems.length > 0 ? raise(tx, { cause, problem: problems.join(" "), fix }) : clear(tx, cause));
      return problems;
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

function editableIn(folder: string): string[] {
  return EDITABLE.filter((part) => existsSync(join(folder, part))).flatMap((part) =>
    readdirSync(join(folder, part), { withFileTypes: true })
      .filter((entry) => entry.isFile() && /^[^.].*\.md$/i.test(entry.name))
      .map(({ name }) => `${part}/${name}`)
      .filter((file) => !isGenerated(file)),
  );
}

async function takeEdits(tx: Tx, conversation: string, folder: string): Promise<Reading> {
  const reading: Reading = { files: new Map(), broken: new Map() };
  // A folder that has gone altogether was moved or not yet made. That is no wish to forget everything.
  if (!existsSync(folder)) return reading;
  const { speaker } = await getConversation(tx, conversation);
  const present = editableIn(folder);
  const edits: Edit[] = [];
  const kept = new Set<number>();
  for (const file of present) {
    try {
      if (statSync(join(folder, file)).size > MAX_FILE_BYTES) throw new BrokenFile("it is over 8 MiB");
      const bytes = readFileSync(join(folder, file));
      const text = new TextDecoder("utf-8", { fatal: true }).decode(bytes);
      const { added, changed, removed } = readChanges(text);
      for (const [, id] of text.matchAll(/ \^r(\d+)/g)) if (!removed.includes(Number(id))) kept.add(Number(id));
      edits.push(...removed.map((remove) => ({ remove })), ...changed.map(({ id, text }) => ({ change: id, text })));
      edits.push(...added.map((text) => ({ add: { ...recordIn(file, conversation, speaker), text } })));
      reading.files.set(file, bytes);
    } catch (error) {
      const { code } = error as NodeJS.ErrnoException;
      reading.broken.set(
        file,
        error instanceof BrokenFile
          ? error.message
          : code?.startsWith("ERR_ENCODING")
            ? "it is not UTF-8"
            : `it cannot be read (${code})`,
      );
    }
  }
  const written: Record<string, number[]> = JSON.parse((await getMirror(tx, conversation)).files);
  // A file that was only renamed still holds its entries.
  const deleted = Object.entries(written).flatMap(([file, ids]) =>
    present.includes(file) ? [] : ids.filter((id) => !kept.has(id)),
  );
  await applyEdits(tx, conversation, [...deleted.map((remove) => ({ remove })), ...edits]);
  return reading;
}

/** False if a file had changed since it was read. That one is left for the next round. */
async function write(tx: Tx, conversation: string, folder: string, { files: read, broken }: Reading): Promise<boolean> {
  const rendered = renderFolder(conversation, await contentsOf(tx, conversation), tx.settings.persona.timezone);
  const written: Record<string, number[]> = JSON.parse((await getMirror(tx, conversation)).files);
  let isInStep = true;
  for (const file of new Set([...rendered.keys(), ...read.keys(), "index.md", "log.md", "observations/archived.md"])) {
    if (broken.has(file)) continue;
    const path = join(folder, file);
    const now = existsSync(path) ? readFileSync(path) : undefined;
    const before = read.get(file);
    if (!isGenerated(file) && !(now && before ? now.equals(before) : now === before)) {
      isInStep = false;
      continue;
    }
    const { text, ids } = rendered.get(file) ?? {};
    // A file that the operator has only just made, and not yet written in, stays.
    if (text === undefined && (isGenerated(file) || now?.includes("written:"))) rmSync(path, { force: true });
    else if (text !== undefined && text !== now?.toString()) replace(path, text);
    if (ids?.length) written[file] = ids;
    else delete written[file];
  }
  for (const file of Object.keys(written))
    if (!rendered.has(file) && !existsSync(join(folder, file))) delete written[file];
  await markMirrored(tx, conversation, written);
  return isInStep;
}

function replace(path: string, text: string): void {
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  writeFileSync(`${path}.part`, text, { mode: 0o600 });
  renameSync(`${path}.part`, path);
}
