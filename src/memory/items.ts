import { DAY } from "../base/clock.js";
import { estimateTokens, quoteShort } from "../base/quoting.js";
import type { SpeakerId } from "../base/segment.js";
import type { Life } from "../chat/life.js";
import { formerNames } from "../chat/names.js";
import type { Item, View } from "../hooks/view.js";
import { NAME_LENGTH } from "../prompt/transcript.js";
import type { Tx } from "../store/transaction.js";
import type { Axes, Axis } from "./axes.js";
import { textOfMessage } from "./lexical.js";
import { isOfAPerson, recordsAbout } from "./people.js";
import { EVER } from "./periods.js";
import { concernsOf, type Document, MAX_RECORD_LENGTH, type MemoryRecord } from "./records.js";
import { type Hit, holdsAt } from "./search.js";
import type { VisibleMemory } from "./visible.js";
import { briefLine, dayOf, type MemoryWording, memoryWordingFor, recordLine } from "./wording.js";

/** Records of a group that are read at each turn. With more, no prompt could hold a useful part, so it goes by who is talking. */
const MOST_LASTING = 400;
/** Of what concerns the whole place, how many of the newest are then offered. */
const IN_GENERAL: [Document, number][] = [
  ["commitment", 4],
  ["code", 4],
  ["phrase", 8],
];
/** These have a place of their own in a prompt. */
const APART: Document[] = ["self", "deep", "observation"];
/** For each person who speaks or is spoken of. */
const OF_PERSON = { lasting: 16, trivia: 2, triviaMs: 7 * DAY };

function plain(line: string | false): Item[] {
  return line ? [{ line }] : [];
}

/** One record of a person. Those that fit a prompt are joined into one line for each person. */
export interface Fact extends Item {
  person?: string;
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

  async ofPinned(): Promise<Item[]> {
    return (await this.#visible.pinned())
      .filter((it) => this.#isCurrent(it))
      .map((it) => this.#ofRecord(it, it.pinnedByOperator ? MAX_RECORD_LENGTH : undefined));
  }

  /** What the persona has chosen to keep in mind, and has jotted down. */
  async ofNoted(inMind: number[]): Promise<Item[]> {
    return this.#ofRecords([...(await this.#visible.some(inMind)), ...(await this.#newest("observation", 4))]);
  }

  /** All that lasts, by importance. People take turns, so that one who tells a lot does not crowd out the others. */
  async ofLasting(): Promise<{ items: Fact[]; isCrowded: boolean }> {
    const all = await this.#visible.lasting(MOST_LASTING);
    const records = all?.filter((it) => this.#isCurrent(it) && !APART.includes(it.document)) ?? [];
    for (const [document, limit] of all ? [] : IN_GENERAL) records.push(...(await this.#newest(document, limit)));
    const counts = new Map<string, number>();
    const ranked = records.map((record) => {
      const list = isOfAPerson(record) ? concernsOf(record).join() : record.document;
      counts.set(list, (counts.get(list) ?? 0) + 1);
      return { record, rank: counts.get(list) ?? 0 };
    });
    ranked.sort((a, b) => b.record.importance - a.record.importance || a.rank - b.rank);
    const latest = (await this.#visible.episodes(EVER, 2)).filter((it) => this.#isCurrent(it));
    return {
      items: [...this.#ofRecords(latest), ...ranked.map(({ record }) => this.ofFact(record))],
      isCrowded: !all,
    };
  }

  /** Lists of what is known of one person and is not `shown` yet: how it feels about them, what lasts, and the latest trivia. */
  async ofPerson(view: View, speaker: SpeakerId, shown: ReadonlySet<number>, showsAll: boolean): Promise<Fact[][]> {
    const names = (await formerNames(this.#tx, speaker, view.conversation.id)).map((it) => quoteShort(it, NAME_LENGTH));
    const about = async (kind: "lasting" | "trivia"): Promise<MemoryRecord[]> =>
      this.#visible.facets.length > 0
        ? (await recordsAbout(this.#tx, this.#visible, speaker, kind, shown)).filter((it) => this.#isCurrent(it))
        : [];
    const trivia = (await about("trivia")).filter((it) => this.#tx.now - it.createdAt < OF_PERSON.triviaMs);
    const chosen = [
      ...(showsAll ? [] : await about("lasting")).slice(0, OF_PERSON.lasting),
      ...trivia.slice(0, OF_PERSON.trivia),
    ];
    return [
      await view.fill("subject", { subject: speaker }),
      plain(names.length > 0 && this.#wording.formerly(speaker, names)),
      chosen.map((record) => this.ofFact(record)),
    ];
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

  /** In a private chat it keeps its id, by which a person can have it changed or forgotten. */
  ofFact(record: MemoryRecord): Fact {
    if (!isOfAPerson(record)) return this.#ofRecord(record);
    const id = this.#visible.audience.speakers.length > 0 ? `r${record.id} ` : "";
    const line = id + briefLine(record, this.#wording, this.#tx.settings.persona.timezone);
    return { line, records: [record.id], person: concernsOf(record).join(" ") };
  }

  #isCurrent(record: MemoryRecord): boolean {
    return record.tended !== "silenced" && holdsAt({ ...record, validFrom: null }, this.#tx.now);
  }

  async #newest(document: Document, limit: number): Promise<MemoryRecord[]> {
    return (await this.#visible.newest(document, limit)).filter((record) => this.#isCurrent(record));
  }
}
