import { z } from "zod";
import { prefixOf } from "../base/quoting.js";
import { readInstant } from "../base/read-time.js";
import { audienceOf, maySee } from "../chat/audience.js";
import { type Conversation, isChat } from "../chat/conversations.js";
import { privateChatsOf, suggestLink } from "../chat/people.js";
import { type RejectedPlan, scheduleOf, updateSchedule } from "../chat/schedule.js";
import type { Shown } from "../chat/turns.js";
import { type Ending, emit } from "../hooks/feature.js";
import { conform } from "../model/shape.js";
import type { Tx } from "../store/transaction.js";
import { addNote } from "./authoring.js";
import { findRun, openRuns } from "./consolidation/runs.js";
import { findRecord } from "./records.js";

const short = (length: number): z.ZodType<string> =>
  z
    .string()
    .trim()
    .transform((text) => prefixOf(text, length));
const speaker = z.string().regex(/^[\w-]{1,32}:[\w.@-]{1,64}$/);

const SCHEMAS = {
  retrievePlan: z.object({ query: short(200).default(""), asOf: z.string().nullish(), past: z.boolean().nullish() }),
  identityPlan: z.object({
    action: z.enum(["new", "associate", "unknown"]).default("new"),
    speaker: speaker.optional(),
    name: short(32).optional(),
    sameAs: speaker.optional(),
  }),
  consolidationPlan: z.object({
    action: z.enum(["run", "defer"]),
    targetPersonIds: z.array(speaker).max(200).nullish(),
  }),
  observe: z.union([short(300).transform((text) => [text]), z.array(short(300))]),
};

/** Carries out what a decision says of memory. It can touch only its own conversation's, unless its kind allows more. */
export async function applyMemoryPlans(
  tx: Tx,
  { conversation, turn, shown, decision }: Ending,
): Promise<RejectedPlan[]> {
  const refused: RejectedPlan[] = [];
  const read = <Field extends keyof typeof SCHEMAS>(field: Field): z.output<(typeof SCHEMAS)[Field]> | undefined => {
    const given = decision[field];
    const plan =
      given === undefined || given === null ? undefined : SCHEMAS[field].safeParse(conform(given, SCHEMAS[field]));
    if (plan?.success === false) refused.push({ field, why: "malformed" });
    return plan?.data as z.output<(typeof SCHEMAS)[Field]> | undefined;
  };
  const sources = shown.page.map(({ message, speaker }) => ({ message, speaker }));
  const speakers = [...new Set(sources.map((it) => it.speaker))];
  const sole = speakers.length === 1 ? speakers[0] : undefined;

  const retrieve = read("retrievePlan");
  const asOf = retrieve?.asOf ? readInstant(retrieve.asOf, tx.now, tx.settings.persona.timezone) : undefined;
  if (asOf === null) refused.push({ field: "retrievePlan", why: "bad_time" });
  else if (retrieve || decision.retrievePlan === null) {
    await updateSchedule(tx, conversation, {
      retrieve: retrieve?.query ? { text: retrieve.query, asOf, past: retrieve.past ?? undefined } : undefined,
    });
  }

  // Without a message to cite, what a chat's turn jots down could never be traced and forgotten.
  for (const text of (read("observe") ?? []).slice(0, 3).filter(Boolean)) {
    if (sources.length > 0 || !isChat(conversation))
      await addNote(
        tx,
        { conversation: conversation.id, document: "observation", text, subject: sole ?? null },
        sources,
      );
  }

  const identity = read("identityPlan");
  const who = identity?.speaker ?? sole;
  if (identity && identity.action !== "unknown" && (identity.name || identity.sameAs)) {
    if (!who || !speakers.includes(who)) refused.push({ field: "identityPlan", why: "not_allowed" });
    else {
      if (identity.name)
        await addNote(
          tx,
          { conversation: conversation.id, document: "alias", text: identity.name, subject: who },
          sources.filter((it) => it.speaker === who),
        );
      if (identity.sameAs) await suggestLink(tx, who, identity.sameAs);
      await emit(tx, "identified", turn);
    }
  }

  const consolidation = read("consolidationPlan");
  const { backlog } = tx.settings.memory;
  if (consolidation?.action === "run") {
    const targets = consolidation.targetPersonIds;
    const isOwn = turn.kind === "visitor" || (!targets && isChat(conversation));
    await openRuns(
      tx,
      targets?.length === 0 ? [] : isOwn ? [conversation.id] : targets ? await privateChatsOf(tx, targets) : null,
      "unprompted",
    );
  } else if (
    backlog !== null &&
    (shown.waiting ?? 0) >= backlog &&
    !consolidation &&
    !(await findRun(tx, conversation.id))
  ) {
    await openRuns(tx, [conversation.id], "unprompted");
  }
  await noteRecalled(tx, conversation, shown);
  return refused;
}

/** Use is the only thing that strengthens a memory. A record that was to be shown once has now been. */
async function noteRecalled(tx: Tx, conversation: Conversation, { used = [] }: Shown): Promise<void> {
  const { inMind } = scheduleOf(conversation);
  if (inMind?.revisit)
    await updateSchedule(tx, conversation, { inMind: inMind.focus ? { focus: inMind.focus } : undefined });
  const own = await withoutGroups(tx, conversation, used);
  if (own.length > 0)
    await tx.db
      .updateTable("records")
      .set((eb) => ({ uses: eb("uses", "+", 1) }))
      .where("id", "in", own)
      .execute();
}

/** What a private chat recalls of a group must not change what that group recalls. */
async function withoutGroups(tx: Tx, conversation: Conversation, ids: number[]): Promise<number[]> {
  if (!tx.settings.memory.groupsInPrivate || !conversation.speaker || ids.length === 0) return ids;
  const audience = await audienceOf(tx, conversation);
  const own: number[] = [];
  for (const id of ids) {
    const record = await findRecord(tx, id);
    if (record && maySee(audience, record)) own.push(id);
  }
  return own;
}
