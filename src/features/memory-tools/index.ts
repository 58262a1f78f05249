import { z } from "zod";
import { stampOf } from "../../base/local-time.js";
import { prefixOf } from "../../base/quoting.js";
import { t } from "../../base/text.js";
import { audienceOf } from "../../chat/audience.js";
import { isChat } from "../../chat/conversations.js";
import { getLife } from "../../chat/life.js";
import { shownOf } from "../../chat/turns.js";
import { forget } from "../../forget/forget.js";
import type { Feature } from "../../hooks/feature.js";
import { referenceIn } from "../../hooks/reference.js";
import { type Caller, storeTool, type Tool } from "../../hooks/tool.js";
import { addNote } from "../../memory/authoring.js";
import { openGroups, searchWithGroups } from "../../memory/groups.js";
import { indexMessages } from "../../memory/indexing.js";
import { textOfMessage } from "../../memory/lexical.js";
import { recordIdOf, sourcesOf } from "../../memory/records.js";
import { VisibleMemory } from "../../memory/visible.js";

const NOT_THERE = { text: "refused: there is nothing with that id here" };
const idSchema = z.object({ id: z.string() });

async function visibleTo({ tx, conversation }: Caller): Promise<VisibleMemory> {
  return VisibleMemory.open(tx, await audienceOf(tx, conversation));
}

async function documentsFor({ tx, conversation: { id } }: Caller, text: string): Promise<object[]> {
  const reference = await referenceIn(tx, id, await getLife(tx));
  const excerpts = (await reference?.find(tx, id, { text, limit: 3, isSearch: true })) ?? [];
  return excerpts.map(({ at: _, ...excerpt }) => excerpt);
}

const memorySearch = storeTool(
  { name: "memory.search", usage: t("{query}：搜索记忆和旧消息", "{query}: search memory and old messages") },
  z.object({ query: z.string().max(500), past: z.boolean().optional() }),
  async (caller, { query, past }) => {
    await indexMessages(caller.tx, 200);
    const hits = await searchWithGroups(caller.tx, await visibleTo(caller), {
      text: query,
      past,
      limit: 8,
      except: new Set(),
    });
    const [records, messages] = [
      hits.flatMap((it) =>
        "record" in it ? { ...it.record, group: it.group } : it.correction ? { ...it.correction, group: it.group } : [],
      ),
      hits.flatMap((it) => ("message" in it ? { ...it.message, group: it.group } : [])),
    ];
    const found = [
      ...(await documentsFor(caller, query)),
      ...records.map(({ id, subject, state, text, group }) => ({
        id: `r${id}`,
        group,
        about: subject,
        state,
        text: prefixOf(text, 200),
      })),
      ...messages.map((it) => ({
        id: `m${it.id}`,
        group: it.group,
        by: it.speaker,
        at: stampOf(it.at, caller.tx.settings.persona.timezone),
        text: prefixOf(textOfMessage(it), 200),
      })),
    ];
    return {
      text: JSON.stringify(found),
      records: records.map(({ id }) => id),
      messages: messages.map(({ id }) => id),
    };
  },
);

const memoryRead = storeTool(
  { name: "memory.read", usage: t('{id:"m12"|"r7"}：读完整的原文', '{id:"m12"|"r7"}: read an original in full') },
  idSchema,
  async (caller, { id }) => {
    const own = await visibleTo(caller);
    for (const visible of [own, await openGroups(caller.tx, own.audience)]) {
      const record = await visible?.record(recordIdOf(id) ?? 0);
      const message = /^m\d{1,15}$/.test(id) ? await visible?.message(Number(id.slice(1))) : undefined;
      const group = visible === own ? undefined : (message ?? record)?.conversation;
      if (message)
        return {
          text: JSON.stringify({ group, by: message.speaker, text: textOfMessage(message) }),
          messages: [message.id],
        };
      if (!record) continue;
      // A record may be shown where its sources may not, and each of those is checked when it is read.
      const sources = (await sourcesOf(caller.tx, { record: record.id })).slice(0, 20).map((it) => `m${it.message}`);
      return { text: JSON.stringify({ group, text: record.text, sources }), records: [record.id] };
    }
    return NOT_THERE;
  },
);

const memoryObserve = storeTool(
  { name: "memory.observe", usage: t("{text}：随手记一笔", "{text}: jot down a note") },
  z.object({ text: z.string().trim().min(1).max(300) }),
  async ({ tx, conversation, turn }, { text }) => {
    const sources = shownOf(turn).page.map(({ message, speaker }) => ({ message, speaker }));
    if (sources.length === 0 && isChat(conversation) && conversation.kind !== "private")
      return { text: "refused: here a note needs a new message to rest on" };
    await addNote(
      tx,
      { conversation: conversation.id, document: "observation", text, subject: conversation.speaker },
      sources,
    );
    return { text: "noted" };
  },
);

const memoryForget = storeTool(
  {
    name: "memory.forget",
    usage: t('{id:"r7"}：永远忘掉在这里记下的一条', '{id:"r7"}: forget a record learned here, for good'),
  },
  idSchema,
  async (caller, { id }) => {
    const record = await (await visibleTo(caller)).record(recordIdOf(id) ?? 0);
    if (record?.conversation !== caller.conversation.id || record.authored || record.pinnedByOperator) return NOT_THERE;
    await forget(caller.tx, { record: record.id });
    return { text: "forgotten" };
  },
);

export const MEMORY_TOOLS: readonly Tool[] = [memorySearch, memoryRead, memoryObserve, memoryForget];

/** Tools for its own memory. Each reads through the caller's audience, and changes only its own conversation. */
export const memoryTools: Feature = { tools: () => [...MEMORY_TOOLS] };
