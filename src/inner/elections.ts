import { z } from "zod";
import { type Conversation, isChat } from "../inbox/conversations.js";
import { endRecord } from "../memory/changes.js";
import { findRecord, recordIdOf } from "../memory/records.js";
import { conform } from "../model/shape.js";
import { hasSpoken } from "../people/names.js";
import { agendaOf, type Refused, updateAgenda } from "../plans/agenda.js";
import type { Tx } from "../store/transaction.js";
import type { Decision } from "../turn/decision.js";
import { prefixOf } from "../turn/quoting.js";
import type { Shown, Turn } from "../turn/turns.js";
import { writeDiary } from "./diary.js";
import { type Election, elect, TENDINGS } from "./feelings.js";

const reason = z
  .string()
  .trim()
  .min(1)
  .transform((text) => prefixOf(text, 120));
/** A record's id is stored in one spelling, since recall and forgetting look feelings up by it. */
const target = z.string().transform((text) => (recordIdOf(text) ? text.toLowerCase() : text));
const feelingSchema = z.object({
  target,
  value: z.int().min(-3).max(3).refine(Boolean),
  reason,
  lasting: z.boolean().nullish(),
});
const tendingSchema = z.object({ action: z.enum(TENDINGS), target, reason });
const MAX_EACH = 3;

export function diaryIn({ diary }: Decision): string {
  return typeof diary === "string" ? prefixOf(diary.trim(), 2000) : "";
}

/** Carries out a decision's diary, feelings and tending. Each touches only what belongs to its own conversation. */
export async function applyElections(
  tx: Tx,
  conversation: Conversation,
  turn: Turn,
  shown: Shown,
  decision: Decision,
): Promise<Refused[]> {
  const refused: Refused[] = [];
  if (diaryIn(decision)) await writeDiary(tx, conversation.id, turn.id, diaryIn(decision));
  const { inMind } = agendaOf(conversation);
  if (inMind?.revisit)
    await updateAgenda(tx, conversation, { inMind: inMind.focus ? { focus: inMind.focus } : undefined });
  // The usage trail, which is the only thing that strengthens a memory.
  if (shown.used?.length)
    await tx.db
      .updateTable("records")
      .set((eb) => ({ uses: eb("uses", "+", 1) }))
      .where("id", "in", shown.used)
      .execute();

  const isAtHand = async (target: string): Promise<boolean> => {
    const id = recordIdOf(target);
    if (id) return (await findRecord(tx, id))?.conversation === conversation.id;
    return isChat(conversation)
      ? target === conversation.speaker || shown.page.some(({ speaker }) => speaker === target)
      : hasSpoken(tx, target);
  };
  const each = async <T extends { target: string }>(
    field: "feelings" | "tend",
    schema: z.ZodType<T>,
    apply: (item: T) => Promise<boolean>,
  ): Promise<void> => {
    for (const given of [decision[field] ?? []].flat().slice(0, MAX_EACH)) {
      const item = schema.safeParse(conform(given, schema)).data;
      if (!item || !(await isAtHand(item.target)) || !(await apply(item)))
        refused.push({ field, why: item ? "not_allowed" : "malformed" });
    }
  };
  const by = { conversation: conversation.id, turn: turn.id };

  await each("feelings", feelingSchema, async ({ lasting, ...feeling }) => {
    await elect(tx, {
      ...by,
      ...feeling,
      action: "feel",
      mark: lasting ? (feeling.value > 0 ? "bond" : "scar") : null,
    });
    return true;
  });
  await each("tend", tendingSchema, async (tending) => {
    const isDone = await tend(tx, conversation, tending);
    if (isDone) await elect(tx, { ...by, ...tending, value: 0, mark: null });
    return isDone;
  });
  return refused;
}

async function tend(
  tx: Tx,
  conversation: Conversation,
  { action, target }: Pick<Election, "action" | "target">,
): Promise<boolean> {
  if (action === "heal_scar" || action === "break_bond") {
    const marked = { conversation: conversation.id, target, mark: action === "heal_scar" ? "scar" : "bond" } as const;
    const lift = tx.db
      .updateTable("elections")
      .set({ mark: null, value: 0 })
      .where((eb) => eb.and(marked));
    return (await lift.returning("id").execute()).length > 0;
  }
  const record = await findRecord(tx, recordIdOf(target) ?? 0);
  if (record?.state !== "active" || (record.authored && (action === "silence" || action === "dispose"))) return false;
  const tended = action === "pin" ? "pinned" : action === "silence" ? "silenced" : null;
  if (action === "dispose") await endRecord(tx, record, null);
  else if (action === "revisit")
    await updateAgenda(tx, conversation, { inMind: { ...agendaOf(conversation).inMind, revisit: record.id } });
  else await tx.db.updateTable("records").set({ tended }).where("id", "=", record.id).execute();
  if (action === "refocus")
    await updateAgenda(tx, conversation, { inMind: { ...agendaOf(conversation).inMind, focus: record.id } });
  return true;
}
