import { countNew } from "../consolidation/runs.js";
import type { Conversation } from "../inbox/conversations.js";
import type { SpeakerId } from "../inbox/segment.js";
import { feelingToward, moodOf } from "../inner/feelings.js";
import type { Life } from "../life/life.js";
import { estimateTokens } from "../model/tokens.js";
import { formerNames } from "../people/names.js";
import { agendaOf } from "../plans/agenda.js";
import type { Tx } from "../store/transaction.js";
import { quote, quoteShort } from "../turn/quoting.js";
import { NAME_LENGTH } from "../turn/transcript.js";
import { audienceOf } from "./audience.js";
import type { Axes, Axis } from "./axes.js";
import type { Meaning } from "./embeddings.js";
import { textOfMessage } from "./lexical.js";
import { dayOf, recordLine } from "./lines.js";
import type { Document, MemoryRecord } from "./records.js";
import { type Hit, holdsAt, search } from "./search.js";
import { Shelf } from "./shelf.js";
import { memoryWordingFor } from "./wording/wording.js";

/** What a turn is shown of memory, and which records and old messages that is. */
export interface Snapshot {
  lines: string[];
  records: number[];
  messages: number[];
  /** Those of the records that recall brought up. */
  used: number[];
  /** Messages here that await consolidation, counted only so far. */
  waiting: number;
}

export const NO_SNAPSHOT: Snapshot = { lines: [], records: [], messages: [], used: [], waiting: 0 };

export const SNAPSHOT_TOKENS = 2970;
/** Of every 2,970 tokens. What an earlier part leaves goes to recall. */
const SHARES = { self: 400, deep: 600, relationship: 850 };
const PASSIVE = { limit: 8, maxTerms: 14 };
const WORTH_MENTIONING = 30;

export interface Focus {
  /** What to recall by. */
  text: string;
  speakers: SpeakerId[];
  /** The messages that the prompt holds anyway. */
  inSight: ReadonlySet<number>;
  /** Those are all that this conversation has. */
  seesAll: boolean;
  meaning: Meaning | null;
}

interface Item {
  line: string;
  records: number[];
  message?: number;
}

/** Fills the snapshot part by part, each within its share of `tokens`. */
export async function takeSnapshot(
  tx: Tx,
  conversation: Conversation,
  life: Life,
  focus: Focus,
  tokens: number,
): Promise<Snapshot> {
  const { persona, memory } = tx.settings;
  const wording = memoryWordingFor(persona);
  const shelf = await Shelf.open(tx, await audienceOf(tx, conversation));
  const snapshot: Snapshot = {
    lines: [],
    records: [],
    messages: [],
    used: [],
    waiting: await countNew(tx, conversation.id, memory.backlog ?? 200),
  };
  const share = (part: keyof typeof SHARES): number => Math.floor((SHARES[part] * tokens) / SNAPSHOT_TOKENS);
  let left = tokens;
  const fill = (items: Item[], budget: number): void => {
    let room = Math.min(budget, left);
    for (const { line, records, message } of items) {
      const cost = estimateTokens(`${line}\n`);
      const isShown =
        message === undefined
          ? records.some((id) => snapshot.records.includes(id))
          : snapshot.messages.includes(message);
      if (cost > room || isShown) continue;
      [room, left] = [room - cost, left - cost];
      snapshot.lines.push(line);
      snapshot.records.push(...records);
      if (message !== undefined) snapshot.messages.push(message);
    }
  };
  const plain = (line: string): Item[] => (line ? [{ line, records: [] }] : []);
  const ofRecord = (record: MemoryRecord, length?: number): Item => ({
    line: recordLine(record, wording, persona.timezone, length),
    records: [record.id],
  });
  const newest = async (document: Document, limit: number, subject?: string): Promise<MemoryRecord[]> =>
    (await shelf.newest(document, limit, subject)).filter(
      (record) => record.tended !== "silenced" && holdsAt({ ...record, validFrom: null }, tx.now),
    );
  const items = (records: MemoryRecord[]): Item[] => records.map((record) => ofRecord(record));

  if (snapshot.waiting >= WORTH_MENTIONING) fill(plain(wording.waiting(snapshot.waiting)), left);
  const axes = Object.entries(JSON.parse(life.axes) as Axes).map(
    ([axis, value]) => `${wording.axes[axis as Axis]} ${value}`,
  );
  const mood = moodOf(life, tx.now);
  fill(plain(Math.abs(mood) >= 0.05 ? wording.mood(mood) : ""), left);
  const self = (await newest("self", 12)).sort((a, b) => Number(b.kind === "anchor") - Number(a.kind === "anchor"));
  fill([...plain(axes.length > 0 ? wording.traits(axes) : ""), ...items(self)], share("self"));

  // Whole cards are preferred. Only a first one that cannot fit is cut, and then it says so.
  const deep = await newest("deep", 8);
  const cards = deep.map((record) => ofRecord(record, Number.POSITIVE_INFINITY));
  if (deep[0] && estimateTokens(cards[0]?.line ?? "") >= share("deep"))
    cards[0] = ofRecord(deep[0], Math.max(share("deep") - 150, 20));
  fill(cards, share("deep"));

  const { retrieve, inMind = {} } = agendaOf(conversation);
  const chosen = await shelf.pinned();
  for (const id of Object.values(inMind)) chosen.unshift(...[(await shelf.record(id)) ?? []].flat());
  const known: Item[][] = [items(chosen)];
  const felt = async (target: string): Promise<Item[]> => {
    const feeling = await feelingToward(tx, shelf.audience, target, tx.now);
    return plain(
      feeling
        ? wording.feeling(
            target,
            feeling.value,
            feeling.reasons.map(({ mark, reason }) => [mark, quote(reason)]),
          )
        : "",
    );
  };
  if (conversation.kind === "self") known.push(items(await newest("memory", 6)));
  const people = conversation.kind === "private" ? shelf.audience.speakers : focus.speakers;
  for (const speaker of people.slice(0, 4)) {
    const names = (await formerNames(tx, speaker, conversation.id)).map((name) => quoteShort(name, NAME_LENGTH));
    known.push(await felt(speaker));
    known.push(plain(names.length > 0 ? wording.formerly(speaker, names) : ""));
    for (const [document, limit] of [
      ["alias", 2],
      ["impression", 3],
      ["memory", 6],
    ] as const)
      known.push(items(await newest(document, limit, speaker)));
  }
  for (const [document, limit] of [
    ["commitment", 4],
    ["code", 4],
    ["phrase", 8],
    ["observation", 4],
    ["episode", 1],
  ] as const)
    known.push(items(await newest(document, limit)));
  fill(inTurns(known), share("relationship"));

  const ofHit = (hit: Hit): Item => {
    if ("record" in hit) return ofRecord(hit.record);
    const { message, correction } = hit;
    const who = message.own ? wording.you : `${message.speaker} ${quoteShort(message.name, NAME_LENGTH)}`;
    const corrected = correction ? ` ${wording.corrected(quoteShort(correction.text, 200))}` : "";
    const line = `[${wording.said}, ${dayOf(message.at, persona.timezone)}] ${who}: ${quoteShort(textOfMessage(message), 200)}${corrected}`;
    return { line, message: message.id, records: correction ? [correction.id] : [] };
  };
  const { text, inSight, seesAll, meaning } = focus;
  const reach = { ...PASSIVE, except: inSight, messages: !seesAll || shelf.audience.conversations.length > 1 };
  const planned = retrieve ? await search(tx, shelf, { ...reach, ...retrieve }) : [];
  const hits = inTurns([await search(tx, shelf, { ...reach, text, meaning }), planned]).filter(
    (hit) => !("record" in hit) || hit.record.tended !== "silenced",
  );
  fill(hits.map(ofHit), left);
  snapshot.used = hits.flatMap((hit) =>
    "record" in hit && snapshot.records.includes(hit.record.id) ? hit.record.id : [],
  );
  for (const id of snapshot.used.slice(0, 3)) fill(await felt(`r${id}`), left);
  return snapshot;
}

/** The first of each list, then the second, so that a long list does not crowd out the others. */
function inTurns<T>(lists: T[][]): T[] {
  const longest = Math.max(0, ...lists.map(({ length }) => length));
  return Array.from({ length: longest }, (_, at) => lists.flatMap((list) => list.slice(at, at + 1))).flat();
}
