import { setTimeout as sleep } from "node:timers/promises";
import { z } from "zod";
import { t, UserError } from "../../../src/base/index.js";
import { OPERATOR } from "../../../src/chat/index.js";
import { readDiary } from "../../../src/features/diary/index.js";
import { type Forgotten, forgetWholly, type Target } from "../../../src/forget/index.js";
import {
  ALL_DOCUMENTS,
  correct,
  countNew,
  findRecord,
  findRun,
  type MemoryRecord,
  recordIdOf,
  searchAllIn,
  searchIn,
  setPinned,
  setPromoted,
  someRuns,
  teach,
} from "../../../src/memory/index.js";
import { speakerSchema } from "../../../src/ports/index.js";
import {
  historyOf,
  labelled,
  latestNameOf,
  listPlaces,
  listRecords,
  listSources,
  OFFERED,
  placeNameOf,
  reachOf,
} from "../../../src/reports/index.js";
import type { Session } from "../../../src/store/index.js";
import { dropVault } from "../../home/home.js";
import type { Context } from "../context.js";
import { action, PAGE_SIZE, type Page, pageOf, read, whole } from "../route.js";
import { consolidate } from "./consolidate.js";

/** The cursor of a list that runs from its newest row back. */
export const newest = whole.default(Number.MAX_SAFE_INTEGER);
export const words = z.string().trim().max(200).default("");
export const conversation = z.string().max(200);
const detail = z.string().optional();
const flag = z.stringbool().optional();
/** A run's messages are counted no further. */
const MANY = 1000;

/** As from a chat: the bridge's own jobs then rewrite the vault and empty the store's log. */
export async function forgetEverywhere({ engine, home }: Context, target: Target): Promise<Forgotten> {
  const forgotten = await forgetWholly(engine, target, sleep);
  if (!engine.settings.memory.vault) await dropVault(home.folder, engine);
  return forgotten;
}

async function existing(session: Session, id: number): Promise<MemoryRecord> {
  const record = await findRecord(session, id);
  if (!record)
    throw new UserError(
      t(`没有记忆 r${id}。它可能已被遗忘。`, `There is no record r${id}. It may have been forgotten.`),
    );
  return record;
}

/** The page may be showing a record that consolidation or the vault has replaced since. */
async function current(session: Session, id: number): Promise<MemoryRecord> {
  const record = await existing(session, id);
  if (record.state !== "active")
    throw new UserError(
      t(
        `r${id} 已${record.state === "superseded" ? "被取代" : "不再成立"}。请先看看它的历史。`,
        `r${id} has been ${record.state}. Look at its history first.`,
      ),
    );
  return record;
}

type Listed = MemoryRecord & { place: string | null; who: string | null };

async function pageOfRecords(session: Session, records: MemoryRecord[]): Promise<Page<Listed>> {
  return pageOf(await labelled(session, records, ({ subject }) => subject), ({ id }) => id);
}

export const memoryApi = {
  "memory/search": read(
    z.object({ conversation: z.string(), q: z.string().max(4000), limit: whole.min(1).max(100).default(10) }),
    async ({ engine }, { conversation, q, limit }) => ({
      hits: (await searchAllIn(engine, undefined, conversation, { text: q, limit })) ?? [],
    }),
  ),
  /** The best page of hits: among all records, or among all that a turn in `conversation` could recall. A record's id finds it first. */
  "memory/find": read(
    z.object({ q: words, conversation: conversation.optional(), past: flag }),
    async ({ engine, home: { store } }, { q, conversation = null, past }) => {
      const hits = (await searchIn(engine, undefined, conversation, { text: q, limit: PAGE_SIZE, past })) ?? [];
      const named = await findRecord(store, recordIdOf(q) ?? recordIdOf(`r${q}`) ?? 0);
      const records = named && (conversation ?? named.conversation) === named.conversation ? [named] : [];
      for (const hit of hits) {
        const record = "recordId" in hit && (await findRecord(store, recordIdOf(hit.recordId) ?? 0));
        if (record && record.id !== records[0]?.id) records.push(record);
      }
      return {
        records: await labelled(store, records, ({ subject }) => subject),
        messages: await labelled(
          store,
          hits.filter((hit) => "eventId" in hit),
          ({ speaker }) => speaker,
        ),
        isCut: hits.length === PAGE_SIZE,
      };
    },
  ),
  "memory/list": read(
    z.object({
      document: z.enum(ALL_DOCUMENTS).optional(),
      conversation: conversation.optional(),
      speaker: speakerSchema.optional(),
      promoted: flag,
      past: flag,
      cursor: newest,
    }),
    async ({ home: { store } }, { cursor: before, ...filter }) =>
      pageOfRecords(store, await listRecords(store, { ...filter, before }, PAGE_SIZE + 1)),
  ),
  "memory/offers": read(z.object({ cursor: newest }), async ({ home: { store } }, { cursor: before }) =>
    pageOfRecords(store, await listRecords(store, { ...OFFERED, before }, PAGE_SIZE + 1)),
  ),
  "memory/places": read(z.object({ q: words, cursor: conversation.default("") }), async ({ home }, { q, cursor }) =>
    pageOf(await listPlaces(home.store, q, cursor, PAGE_SIZE + 1), ({ id }) => id),
  ),
  "memory/place": read(z.object({ conversation }), async ({ home }, { conversation }) => ({
    title: await placeNameOf(home.store, conversation),
  })),
  /** Null for one that has been forgotten, so that a page which shows it lets go of it. */
  "memory/show": read(z.object({ record: whole }), async ({ home: { store }, engine }, input) => {
    const record = await findRecord(store, input.record);
    if (!record) return { record: null };
    const [place, who] = [await placeNameOf(store, record.conversation), await latestNameOf(store, record.subject)];
    const history = await historyOf(store, record, PAGE_SIZE);
    const members: { id: string; name: string | null }[] = [];
    for (const id of JSON.parse(record.about)) members.push({ id, name: await latestNameOf(store, id) });
    return { record: { ...record, ...history, place, who, members, reach: reachOf(record, engine.settings) } };
  }),
  "memory/sources": read(z.object({ record: whole, cursor: whole.default(0) }), async ({ home }, { record, cursor }) =>
    pageOf(await listSources(home.store, record, cursor, PAGE_SIZE + 1), ({ message }) => message),
  ),
  /** A null `conversation` is all of them. */
  "memory/add": action(
    z.object({ conversation: conversation.nullable(), text: z.string(), pinned: z.boolean().default(false) }),
    ({ engine }, input) => engine.run(async (tx) => ({ record: (await teach(tx, input)).id })),
  ),
  "memory/pin": action(z.object({ record: whole, pinned: z.boolean() }), async ({ engine }, { record, pinned }) => {
    await engine.run(async (tx) => setPinned(tx, await existing(tx, record), pinned));
  }),
  "memory/edit": action(
    z.object({ record: whole, text: z.string().trim(), title: detail, validFrom: detail, validTo: detail }),
    ({ engine }, { record, ...revision }) =>
      engine.run(async (tx) => ({ record: (await correct(tx, await current(tx, record), revision)).record.id })),
  ),
  "memory/promote": action(z.object({ record: whole }), ({ engine }, { record }) =>
    engine.run(async (tx) => setPromoted(tx, await existing(tx, record), 1)),
  ),
  "memory/demote": action(z.object({ record: whole }), ({ engine }, { record }) =>
    engine.run(async (tx) => setPromoted(tx, await existing(tx, record), 0)),
  ),
  "memory/forget": action(
    z.object({ record: whole, withSources: z.boolean().default(false) }),
    async (context, target) => {
      await existing(context.home.store, target.record);
      return forgetEverywhere(context, target);
    },
  ),

  "memory/runs": read(z.object({ cursor: whole.default(0) }), async ({ home: { store } }, { cursor }) => {
    const rows = [];
    for (const { conversation, state, problem, fix, openedAt } of await someRuns(store, cursor, PAGE_SIZE + 1)) {
      const left = await countNew(store, conversation, MANY);
      rows.push({ conversation, state, problem, fix, openedAt, left, hasMore: left === MANY });
    }
    return pageOf(await labelled(store, rows), () => cursor + PAGE_SIZE);
  }),
  "memory/resume": action(z.object({ conversation }), async (context, { conversation }) => {
    if ((await findRun(context.home.store, conversation))?.state !== "paused")
      throw new UserError(t("那里没有暂停的整理。", "No consolidation is paused there."));
    await consolidate(context, [conversation]);
  }),
  "memory/diary": read(
    z.object({ visits: flag, cursor: newest }),
    async ({ home: { store } }, { visits = false, cursor }) => {
      const entries = await readDiary(store, OPERATOR, cursor, PAGE_SIZE + 1, { visits });
      const rows = entries.map(({ id, conversation, turn, at, text }) => ({ id, conversation, turn, at, text }));
      return pageOf(await labelled(store, rows), ({ id }) => id);
    },
  ),
};
