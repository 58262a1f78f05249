import { MINUTE } from "../base/clock.js";
import type { Segment } from "../base/segment.js";
import { findConnector } from "../chat/connectors.js";
import { conversationId, hears, openConversation, updateConversation } from "../chat/conversations.js";
import { getLife } from "../chat/life.js";
import { insertMessage, type Message, messagesWithPlatformId } from "../chat/messages.js";
import { cleanName, latestName } from "../chat/names.js";
import { isBlocked } from "../chat/reins.js";
import { noteBreak } from "../chat/stays.js";
import { fitName } from "../chat/withholding.js";
import { emit } from "../hooks/feature.js";
import { requestIndexing } from "../memory/indexing.js";
import type { Happening } from "../ports/connector.js";
import type { Tx } from "../store/transaction.js";
import { answerPoke, considerLooking } from "./unasked.js";

/** Stores an event as a line of history, and lets it draw the persona's eye. */
export async function acceptHappening(tx: Tx, connector: string, happening: Happening): Promise<void> {
  const { chat, kind, speaker, target, message: platformId, face } = happening;
  if (!hears(tx.settings, connector, chat) || isBlocked(tx, await getLife(tx), speaker.id)) return;
  const place = conversationId(connector, chat);
  const [about] = platformId ? await messagesWithPlatformId(tx, { conversation: place, platformId }) : [];
  if (kind === "reaction" && !(about?.own && about.state === "context")) return;

  const conversation = await openConversation(tx, connector, chat);
  if (chat.kind === "private") await updateConversation(tx, conversation, { speaker: speaker.id });
  const nameOf = async ({ id, name }: Happening["speaker"]): Promise<string> =>
    fitName(tx.settings, cleanName(name || (await latestName(tx, id, place)) || ""));
  const segments: Segment[] = [{ kind: "media", media: kind, label: face }];
  const other = target && { id: target.id, name: (await nameOf(target)) || undefined };
  if (other) segments.push({ kind: "mention", speaker: other.id, name: other.name });
  const name = await nameOf(speaker);
  const line = {
    conversation: place,
    at: tx.now,
    speaker: speaker.id,
    name,
    own: 0,
    quotes: about?.id ?? null,
  } as const;
  const twin = await twinOf(tx, { ...line, segments: JSON.stringify(segments) }, kind);
  const id = twin ?? (await insertEvent(tx, line, segments));
  // What they wrote in the same instant came before a leave, and after a join.
  if (chat.kind === "group" && (kind === "left" || (kind === "joined" && !twin)))
    await noteBreak(tx, line, kind === "left" ? tx.now + 1 : tx.now);
  if (!twin) await emit(tx, "happened", { conversation, id, kind, speaker: { id: speaker.id, name }, target: other });

  if (kind === "reaction") await updateConversation(tx, conversation, { unanswered: 0 });
  else if (kind === "joined" && !twin) await considerLooking(tx, conversation, id, speaker.id);
  else if (target && target.id === (await findConnector(tx, connector))?.account)
    await answerPoke(tx, conversation, { speaker: speaker.id, name, from: id });
}

type EventLine = Pick<Message, "conversation" | "at" | "speaker" | "name" | "own" | "quotes">;

export async function insertEvent(tx: Tx, line: EventLine, segments: Segment[]): Promise<number> {
  await requestIndexing(tx);
  return insertMessage(tx, {
    ...line,
    event: 1,
    sentAt: line.at,
    storedAt: tx.now,
    platformId: null,
    sequence: null,
    fingerprint: "",
    segments: JSON.stringify(segments),
    state: "context",
    addressed: null,
    bubble: null,
    digest: "skipped",
    trace: null,
  });
}

const REPEAT_MS = MINUTE;

/**
 * Platforms repeat a notice and people a poke, and neither may push the talk out of the history. A poke after an answer
 * is new, but a join after a welcome is not.
 */
async function twinOf(
  { db, now }: Tx,
  line: EventLine & { segments: string },
  kind: Happening["kind"],
): Promise<number | undefined> {
  const { conversation, speaker, segments, quotes } = line;
  const [latest] = await db
    .selectFrom("messages")
    .select(["id", "own", "quotes"])
    .where("conversation", "=", conversation)
    .where("at", ">", now - REPEAT_MS)
    .where((eb) =>
      eb.or([eb.and({ speaker, segments }), ...(kind === "joined" || kind === "left" ? [] : [eb("own", "=", 1)])]),
    )
    .orderBy("id", "desc")
    .limit(1)
    .execute();
  return latest && !latest.own && latest.quotes === quotes ? latest.id : undefined;
}
