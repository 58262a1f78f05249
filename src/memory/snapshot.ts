import { estimateTokens } from "../base/quoting.js";
import type { SpeakerId } from "../base/segment.js";
import { type Retrieve, scheduleOf } from "../chat/schedule.js";
import type { Item, View } from "../hooks/view.js";
import type { Tx } from "../store/transaction.js";
import { countNew } from "./consolidation/backlog.js";
import type { Meaning } from "./embeddings.js";
import { recallExcerpts } from "./excerpts.js";
import { recallGroups } from "./groups.js";
import { Items } from "./items.js";
import { type Hit, search } from "./search.js";
import { VisibleMemory } from "./visible.js";

/** What a turn is shown of memory, and which records and old messages that is. */
export interface Snapshot {
  lines: string[];
  records: number[];
  messages: number[];
  turns: number[];
  /** Those of the records that recall brought up. */
  used: number[];
  /** Messages here that await consolidation, counted only so far. */
  waiting: number;
}

export const NO_SNAPSHOT: Snapshot = { lines: [], records: [], messages: [], turns: [], used: [], waiting: 0 };

export const SNAPSHOT_TOKENS = 2970;
/** Of every 2,970 tokens. What an earlier part leaves goes to recall. */
const SHARES = { self: 400, deep: 600, relationship: 850 };
const PASSIVE = { limit: 8, maxTerms: 14 };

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

/** Fills the snapshot part by part, each within its share of `tokens`. */
export async function takeSnapshot(tx: Tx, view: View, focus: Focus, tokens: number): Promise<Snapshot> {
  const { conversation, audience, life } = view;
  const visible = await VisibleMemory.open(tx, audience);
  const waiting = await countNew(tx, conversation.id, tx.settings.memory.backlog ?? 200);
  const { retrieve, inMind = {} } = scheduleOf(conversation);
  const share = (part: keyof typeof SHARES): number => Math.floor((SHARES[part] * tokens) / SNAPSHOT_TOKENS);
  const items = new Items(tx, visible);
  const sheet = new Sheet(tokens);

  sheet.fill(await view.fill("self"));
  sheet.fill(await items.ofSelf(life), share("self"));
  sheet.fill(await items.ofDeep(share("deep")), share("deep"));
  const chosen = await items.ofChosen(Object.values(inMind));
  sheet.fill(inTurns([chosen, ...(await items.ofKnown(view, focus.speakers))]), share("relationship"));

  const hits = await recall(tx, visible, focus, retrieve);
  sheet.fill(await recallExcerpts(tx, view, focus, tokens));
  const word = (hit: Hit): Item => items.ofHit(hit);
  sheet.fill(hits.map(word));
  const query = { ...PASSIVE, except: focus.inSight, text: focus.text };
  const queries = [{ ...query, meaning: focus.meaning }, ...(retrieve ? [{ ...query, ...retrieve }] : [])];
  sheet.fill(await recallGroups(tx, audience, queries, word));
  const { lines, records, messages, turns } = sheet;
  const recalled = new Set(hits.flatMap((hit) => ("record" in hit ? hit.record.id : [])));
  const used = [...recalled].filter((id) => records.includes(id));
  for (const id of used.slice(0, 3)) sheet.fill(await view.fill("subject", { subject: `r${id}` }));
  return { lines, records, messages, turns, used, waiting };
}

/** What the talk calls up, in turns with what a standing `retrievePlan` does. */
async function recall(tx: Tx, visible: VisibleMemory, focus: Focus, retrieve: Retrieve | undefined): Promise<Hit[]> {
  const { text, inSight, seesAll, meaning } = focus;
  const reach = { ...PASSIVE, except: inSight, messages: !seesAll || visible.audience.conversations.length > 1 };
  const planned = retrieve ? await search(tx, visible, { ...reach, ...retrieve }) : [];
  return inTurns([await search(tx, visible, { ...reach, text, meaning }), planned]).filter(
    (hit) => !("record" in hit) || hit.record.tended !== "silenced",
  );
}

/** The lines taken so far, and the records and messages that they show. */
class Sheet {
  readonly lines: string[] = [];
  readonly records: number[] = [];
  readonly messages: number[] = [];
  readonly turns: number[] = [];
  #left: number;

  constructor(tokens: number) {
    this.#left = tokens;
  }

  /** Takes each item that fits whole within `budget`, and is not shown already. */
  fill(items: Item[], budget = this.#left): void {
    let room = Math.min(budget, this.#left);
    for (const { line, records = [], messages = [], turns = [] } of items) {
      const cost = estimateTokens(`${line}\n`);
      const isShown =
        messages.length > 0
          ? messages.some((id) => this.messages.includes(id))
          : records.some((id) => this.records.includes(id));
      if (cost > room || isShown) continue;
      room -= cost;
      this.#left -= cost;
      this.lines.push(line);
      this.records.push(...records);
      this.messages.push(...messages);
      this.turns.push(...turns);
    }
  }
}

/** The first of each list, then the second, so that a long list does not crowd out the others. */
function inTurns<T>(lists: T[][]): T[] {
  const longest = Math.max(0, ...lists.map(({ length }) => length));
  return Array.from({ length: longest }, (_, at) => lists.flatMap((list) => list.slice(at, at + 1))).flat();
}
