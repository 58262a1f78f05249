import { z } from "zod";
import { t, UserError } from "../../../src/base/index.js";
import { dropSuggestion, hasSpoken, link, listPeople, personOf, speakersOf, unlink } from "../../../src/chat/index.js";
import { listChoices } from "../../../src/features/feelings/index.js";
import { decideRequest, latestRequests, REQUEST_STATES, undecided } from "../../../src/features/requests/index.js";
import { speakerSchema as speaker } from "../../../src/ports/index.js";
import {
  allBlocks,
  chatsOfPerson,
  labelled,
  latestNameOf,
  listSuggestions,
  namesOverTime,
} from "../../../src/reports/index.js";
import { momentOf } from "../context.js";
import { action, nothing, PAGE_SIZE, pageOf, read, whole } from "../route.js";
import { forgetEverywhere, newest, words } from "./memory.js";

const seenCursor = z
  .string()
  .regex(/^\d{1,15} \S{1,200}$/)
  .transform((text): [number, string] => [Number.parseInt(text, 10), text.slice(text.indexOf(" ") + 1)]);
const ofPerson = z.object({ speaker, cursor: whole.default(0) });

export const peopleApi = {
  "people/list": read(z.object({ q: words, cursor: seenCursor.optional() }), async ({ home }, { q, cursor }) =>
    pageOf(
      await listPeople(home.store, PAGE_SIZE + 1, { words: q, before: cursor }),
      ({ lastSeenAt, speakers }) => `${lastSeenAt} ${speakers[0]}`,
    ),
  ),
  /** What wants the operator's word, counted up to a page and one. */
  "people/waiting": read(nothing, async ({ home: { store } }) => ({
    requests: (await undecided(store, PAGE_SIZE + 1)).length,
    suggestions: (await listSuggestions(store, "", PAGE_SIZE + 1)).length,
  })),
  "people/show": read(z.object({ speaker }), async (context, input) => {
    const moment = momentOf(context);
    const { speakers, ...person } = await personOf(moment, input.speaker);
    const blocks = await allBlocks(moment);
    const accounts = [];
    for (const id of speakers)
      accounts.push({
        id,
        name: await latestNameOf(moment, id),
        isOwner: moment.settings.owners.includes(id),
        block: blocks.has(id) ? { until: blocks.get(id) ?? null } : null,
      });
    return { ...person, accounts };
  }),
  "people/names": read(ofPerson, async ({ home: { store } }, { speaker, cursor }) =>
    pageOf(await labelled(store, await namesOverTime(store, speaker, cursor, PAGE_SIZE + 1)), () => cursor + PAGE_SIZE),
  ),
  "people/chats": read(ofPerson, async ({ home: { store } }, { speaker, cursor }) =>
    pageOf(await labelled(store, await chatsOfPerson(store, speaker, cursor, PAGE_SIZE + 1)), () => cursor + PAGE_SIZE),
  ),
  /** Without a speaker: all that the persona has felt, or done about a record. */
  "people/feelings": read(
    z.object({ speaker: speaker.optional(), cursor: newest }),
    async ({ home: { store } }, { speaker, cursor }) => {
      const elections = await listChoices(
        store,
        speaker ? await speakersOf(store, speaker) : null,
        cursor,
        PAGE_SIZE + 1,
      );
      return pageOf(await labelled(store, elections, ({ target }) => target), ({ id }) => id);
    },
  ),
  "people/suggestions": read(
    z.object({ cursor: z.string().max(200).default("") }),
    async ({ home: { store } }, { cursor }) => {
      const rows = [];
      for (const row of await listSuggestions(store, cursor, PAGE_SIZE + 1))
        rows.push({
          ...row,
          name: await latestNameOf(store, row.speaker),
          otherName: await latestNameOf(store, row.other),
        });
      return pageOf(rows, (last) => last.speaker);
    },
  ),
  "people/link": action(z.object({ speaker, other: speaker }), ({ engine }, { speaker, other }) =>
    engine.run(async (tx) => {
      if (speaker === other) throw new UserError(t("请选两个不同的账号。", "Name two different speakers."));
      for (const each of [speaker, other])
        if (!(await hasSpoken(tx, each)))
          throw new UserError(t(`它从没收到过 ${each} 的消息。`, `The persona has never heard from ${each}.`));
      await link(tx, speaker, other);
    }),
  ),
  "people/unlink": action(z.object({ speaker }), async ({ engine }, { speaker }) => {
    if (!(await engine.run((tx) => unlink(tx, speaker))))
      throw new UserError(t("这个账号没有和别的账号关联。", "They were not linked to anyone."));
  }),
  "people/dismiss": action(z.object({ speaker }), ({ engine }, { speaker }) =>
    engine.run((tx) => dropSuggestion(tx, speaker)),
  ),
  "people/forget": action(z.object({ speaker }), (context, { speaker }) =>
    forgetEverywhere(context, { person: speaker }),
  ),

  "requests/list": read(
    z.object({ state: z.enum(REQUEST_STATES).optional(), cursor: newest }),
    async ({ home: { store } }, { state, cursor }) => {
      const rows = [];
      for (const request of await latestRequests(store, PAGE_SIZE + 1, { state, before: cursor })) {
        // The platform's handle stays in the store.
        const { id, connector, kind, peer, speaker, comment, state, approve, remark, why, at } = request;
        const name = await latestNameOf(store, speaker);
        rows.push({ id, connector, kind, peer, speaker, name, comment, state, approve, remark, why, at });
      }
      return pageOf(rows, ({ id }) => id);
    },
  ),
  "requests/answer": action(
    z.object({ id: whole, approve: z.boolean(), remark: z.string().trim().max(32).default("") }),
    ({ engine }, { id, approve, remark }) => engine.run((tx) => decideRequest(tx, id, approve, remark || null)),
  ),
};
