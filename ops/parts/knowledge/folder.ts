import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { DocumentReader } from "../../../adapters/documents/reader.js";
import { type Clock, SECOND } from "../../../src/base/index.js";
import type { Engine } from "../../../src/engine/index.js";
import {
  addPassages,
  beginDocument,
  dropDocuments,
  finishDocument,
  listDocuments,
  type Passage,
  requestVectors,
  sweepDocuments,
} from "../../../src/features/knowledge/index.js";
import type { Log } from "../../../src/ports/index.js";
import { activeAlerts, type Change, clearAlert, raiseAlert, type Tx } from "../../../src/store/index.js";
import { built } from "../../home/built.js";
import { faultOf, MAX_ALL_PASSAGES, type Problem } from "./faults.js";
import { type Connectors, type ListedFile, type Listing, listFolder } from "./listing.js";

const LOOK_MS = 3 * SECOND;
/** Passages in one transaction. Few enough that a reply which shares its commit is not held up. */
const [ADDED_AT_ONCE, REMOVED_AT_ONCE] = [20, 1];
/** Erasing from the index is slow, and the next change must not wait for all of it. */
const REMOVALS_A_LOOK = 200;
/** Between batches, so that a reply, which takes several commits, meets one batch and not one at each. */
const BREATH_MS = 10;
/** More are named as these are mended. */
const MAX_ALERTS = 50;
/** An alert's cause is this and the path. */
export const CAUSE = "knowledge:";

export interface KnowledgePorts {
  engine: Pick<Engine, "run">;
  clock: Clock;
  log: Log;
  connectors: Connectors;
}

/** Keeps the store's copy of the home's `knowledge` folder in step with it. Several processes may do so at once. */
export class KnowledgeFolder {
  readonly #folder: string;
  readonly #ports: KnowledgePorts;
  readonly #reader: DocumentReader;
  readonly #stopping = new AbortController();
  /** By path, so that a bad file is not read again until it changes. */
  readonly #unreadable = new Map<string, Problem & { stamp: string }>();
  /** The listing that the store matches. While that stays the same, the store is not touched. */
  #synced = "";
  #isSwept = false;
  #timer: unknown;
  #looking: Promise<void> | undefined;

  constructor(home: string, ports: KnowledgePorts) {
    this.#folder = join(home, "knowledge");
    this.#ports = ports;
    this.#reader = new DocumentReader(built("adapters/documents/child.js"), ports.clock);
  }

  /** Looks now, and every few seconds until it is stopped. Resolves after the first look. */
  follow(): Promise<void> {
    const { clock, log } = this.#ports;
    const { signal } = this.#stopping;
    this.#looking = this.sync()
      .catch(({ message }) => signal.aborted || log.warn({}, `The documents cannot be kept up to date. ${message}`))
      .then(() => {
        if (!signal.aborted) this.#timer = clock.setTimeout(() => void this.follow(), LOOK_MS);
      });
    return this.#looking;
  }

  /** What is half done is done again at the next start. */
  async stop(): Promise<void> {
    this.#stopping.abort();
    this.#ports.clock.clearTimeout(this.#timer);
    this.#reader.close();
    await this.#looking;
  }

  async sync(): Promise<void> {
    const listing = await listFolder(this.#folder, this.#ports.connectors);
    if (JSON.stringify(listing) !== this.#synced) await this.#match(listing);
    // Only now, so that a file which was renamed has found its vectors.
    for (let n = 0; n < REMOVALS_A_LOOK && !this.#isSwept; n++)
      this.#isSwept = !(await this.#batch((tx) => sweepDocuments(tx, REMOVED_AT_ONCE)));
  }

  async #match(listing: Listing): Promise<void> {
    this.#isSwept = false;
    const failures = await this.#takeUp(listing.files).finally(() => this.#reader.close());
    // One that has changed meanwhile was caught while it was being saved or copied.
    const { files } = await listFolder(this.#folder, this.#ports.connectors);
    const standing = failures.filter(([{ path, stamp }]) => files.some((it) => it.path === path && it.stamp === stamp));
    const problems: Listing["problems"] = standing.map(([{ path }, problem]) => [path, problem]);
    await this.#ports.engine.run((tx) => setAlerts(tx, [...problems, ...listing.problems]));
    // A program that lets go of a file does not change it.
    this.#synced = problems.some(([, { reason }]) => reason === "access") ? "" : JSON.stringify(listing);
  }

  /** Reads the files that are new or changed, and drops those that are gone. Returns those that are left out. */
  async #takeUp(files: ListedFile[]): Promise<[ListedFile, Problem][]> {
    const { engine, log } = this.#ports;
    const stored = (await engine.run(listDocuments)).filter(({ state }) => state !== "gone");
    const listed = new Set(files.map(({ path }) => path));
    const gone = stored.filter(({ path }) => !listed.has(path));
    for (const { path } of gone) await engine.run((tx) => dropDocuments(tx, path));
    const ready = new Map(
      stored.filter((it) => it.state === "ready" && listed.has(it.path)).map((it) => [it.path, it]),
    );
    let room = [...ready.values()].reduce((left, { passages }) => left - passages, MAX_ALL_PASSAGES);
    const failures: [ListedFile, Problem][] = [];
    for (const file of files) {
      const old = ready.get(file.path);
      if (old?.stamp === file.stamp) continue;
      room += old?.passages ?? 0;
      const read = await this.#read(file);
      if ("passages" in read && read.passages.length <= room) {
        room -= read.passages.length;
        await this.#store(file, read.passages);
        log.info({ file: file.path, passages: read.passages.length }, "Read a document");
      } else {
        failures.push([file, "reason" in read ? read : { reason: "full" }]);
        await engine.run((tx) => dropDocuments(tx, file.path));
      }
    }
    return failures;
  }

  async #read({ path, stamp, format }: ListedFile): Promise<{ passages: Passage[] } | Problem> {
    const known = this.#unreadable.get(path);
    if (known?.stamp === stamp) return known;
    const bytes = await readFile(join(this.#folder, path)).catch((error: NodeJS.ErrnoException) => error);
    this.#stopping.signal.throwIfAborted();
    if (bytes instanceof Error) return { reason: "access", detail: bytes.code };
    const answer = await this.#reader.read({ format, bytes });
    this.#stopping.signal.throwIfAborted();
    if ("reason" in answer) this.#unreadable.set(path, { ...answer, stamp });
    return answer;
  }

  async #store({ path, shelf, stamp }: ListedFile, passages: Passage[]): Promise<void> {
    const { engine } = this.#ports;
    const document = await engine.run((tx) => beginDocument(tx, { path, shelf, stamp, passages: passages.length }));
    for (let from = 0; from < passages.length; from += ADDED_AT_ONCE)
      if (!(await this.#batch((tx) => addPassages(tx, document, passages.slice(from, from + ADDED_AT_ONCE))))) return;
    await engine.run(async (tx) => {
      await finishDocument(tx, document);
      await requestVectors(tx);
    });
  }

  async #batch(change: Change<boolean>): Promise<boolean> {
    await sleep(BREATH_MS, undefined, { signal: this.#stopping.signal });
    return this.#ports.engine.run(change);
  }
}

async function setAlerts(tx: Tx, problems: Listing["problems"]): Promise<void> {
  const wanted = new Map(problems.slice(0, MAX_ALERTS).map(([path, it]) => [CAUSE + path, faultOf(path, it)]));
  for (const { cause } of await activeAlerts(tx, tx.now))
    if (cause.startsWith(CAUSE) && !wanted.has(cause)) await clearAlert(tx, cause);
  for (const [cause, fault] of wanted) await raiseAlert(tx, { cause, ...fault });
}
