import { estimateTokens, quoteShort } from "../base/quoting.js";
import type { SpeakerId } from "../base/segment.js";
import type { Life } from "../chat/life.js";
import { formerNames } from "../chat/names.js";
import type { Item, View } from "../hooks/view.js";
import { NAME_LENGTH } from "../prompt/transcript.js";
import type { Tx } from "../store/transaction.js";
import type { Axes, Axis } from "./axes.js";
import { textOfMessage } from "./lexical.js";
import type { Document, MemoryRecord } from "./records.js";
import { type Hit, holdsAt } from "./search.js";
import type { VisibleMemory } from "./visible.js";
import { dayOf, type MemoryWording, memoryWordingFor, recordLine } from "./wording.js";

const MAX_PEOPLE = 4;

/** How many of the newest records of each document are offered, about each person and in general. */
const OF_PERSON: [Document, number][] = [
  ["alias", 2],
  ["impression", 3],
  ["memory", 6],
];
const IN_GENERAL: [Document, number][] = [
  ["commitment", 4],
  ["code", 4],
  ["phrase", 8],
  ["observation", 4],
  ["episode", 1],
];

function plain(line: string | false): Item[] {
  return line ? [{ line }] : [];
}

/** Words what is visible for each part of a snapshot, the most wanted first. */
export class Items {
  readonly #tx: Tx;
  readonly #visible: VisibleMemory;
  readonly #wording: MemoryWording;

  constructor(tx: Tx, visible: VisibleMemory) {
    this.#tx = tx;
    this.#visible = visible;
    this.#wording = memoryWordingFor(tx.settings.persona);
  }

  /** The messages that await consolidation. */
  async ofSelf(life: Life): Promise<Item[]> {
    const axes = Object.entries(JSON.parse(life.axes) as Axes).map(
      ([axis, value]) => `${this.#wording.axes[axis as Axis]} ${value}`,
    );
    const self = await this.#newest("self", 12);
    self.sort((a, b) => Number(b.kind === "anchor") - Number(a.kind === "anchor"));
    return [...plain(axes.length > 0 && this.#wording.traits(axes)), ...this.#ofRecords(self)];
  }

  /** Whole cards are preferred. Only a first one that cannot fit in `tokens` is cut, and then it says so. */
  async ofDeep(tokens: number): Promise<Item[]> {
    return (await this.#newest("deep", 8)).map((record, at) => {
      const whole = this.#ofRecord(record, Number.POSITIVE_INFINITY);
      return at === 0 && estimateTokens(whole.line) >= tokens
        ? this.#ofRecord(record, Math.max(tokens - 150, 20))
        : whole;
    });
  }

  /** The records that the persona has in mind, and then those that it has pinned. */
  async ofChosen(inMind: number[]): Promise<Item[]> {
    const chosen = await this.#visible.pinned();
    for (const id of inMind) {
      const record = await this.#visible.record(id);
      if (record) chosen.unshift(record);
    }
    return this.#ofRecords(chosen);
  }

  /** A list for each thing that is known of the people here, and then of the place. */
  async ofKnown(view: View, speakers: SpeakerId[]): Promise<Item[][]> {
    const { id, kind } = view.conversation;
    const lists = kind === "self" ? [this.#ofRecords(await this.#newest("memory", 6))] : [];
    for (const speaker of (kind === "private" ? this.#visible.audience.speakers : speakers).slice(0, MAX_PEOPLE)) {
      const names = (await formerNames(this.#tx, speaker, id)).map((name) => quoteShort(name, NAME_LENGTH));
      lists.push(
        await view.fill("subject", { subject: speaker }),
        plain(names.length > 0 && this.#wording.formerly(speaker, names)),
      );
      for (const [document, limit] of OF_PERSON)
        lists.push(this.#ofRecords(await this.#newest(document, limit, speaker)));
    }
    for (const [document, limit] of IN_GENERAL) lists.push(this.#ofRecords(await this.#newest(document, limit)));
    return lists;
  }

  ofHit(hit: Hit): Item {
    if ("record" in hit) return this.#ofRecord(hit.record);
    const { message, correction } = hit;
    const wording = this.#wording;
    const day = dayOf(message.at, this.#tx.settings.persona.timezone);
    const who = message.own ? wording.you : `${message.speaker} ${quoteShort(message.name, NAME_LENGTH)}`;
    const corrected = correction ? ` ${wording.corrected(quoteShort(correction.text, 200))}` : "";
    const line = `[${wording.said}, ${day}] ${who}: ${quoteShort(textOfMessage(message), 200)}${corrected}`;
    return { line, messages: [message.id], records: correction ? [correction.id] : [] };
  }

  #ofRecord(record: MemoryRecord, length?: number): Item {
    return {
      line: recordLine(record, this.#wording, this.#tx.settings.persona.timezone, length),
      records: [record.id],
    };
  }

  #ofRecords(records: MemoryRecord[]): Item[] {
    return records.map((record) => this.#ofRecord(record));
  }

  async #newest(document: Document, limit: number, subject?: string): Promise<MemoryRecord[]> {
    return (await this.#visible.newest(document, limit, subject)).filter(
      (record) => record.tended !== "silenced" && holdsAt({ ...record, validFrom: null }, this.#tx.now),
    );
  }
}
