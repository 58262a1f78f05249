import { z } from "zod";
import { prefixOf } from "../../base/quoting.js";
import { t } from "../../base/text.js";
import { type Conversation, isChat } from "../../chat/conversations.js";
import { hasSpoken } from "../../chat/names.js";
import { type RejectedPlan, scheduleOf, updateSchedule } from "../../chat/schedule.js";
import { shownStanding } from "../../chat/turns.js";
import type { Ending, Field } from "../../hooks/feature.js";
import { endRecord, setTended } from "../../memory/changes.js";
import { findRecord, recordIdOf } from "../../memory/records.js";
import { conform } from "../../model/shape.js";
import type { Tx } from "../../store/transaction.js";
import { type Choice, choose, TENDINGS } from "./feelings.js";

declare module "../../chat/decision.js" {
  interface Decision {
    feelings?: unknown;
    tend?: unknown;
  }
}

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

/** Applies a field's first few items. Each may touch only what belongs to the turn's own conversation. */
function eachOf<Item extends { target: string }>(
  schema: z.ZodType<Item>,
  apply: (tx: Tx, item: Item, ending: Ending) => Promise<boolean>,
): Field["apply"] {
  return async (tx, given, ending) => {
    const rejected: RejectedPlan["why"][] = [];
    for (const each of [given].flat().slice(0, MAX_EACH)) {
      const item = schema.safeParse(conform(each, schema)).data;
      if (!item || !(await isAtHand(tx, ending, item.target)) || !(await apply(tx, item, ending)))
        rejected.push(item ? "not_allowed" : "malformed");
    }
    return rejected;
  };
}

async function isAtHand(tx: Tx, { conversation, shown }: Ending, target: string): Promise<boolean> {
  const id = recordIdOf(target);
  if (id) return (await findRecord(tx, id))?.conversation === conversation.id;
  if (!isChat(conversation)) return hasSpoken(tx, target);
  if (target === conversation.speaker || shown.page.some(({ speaker }) => speaker === target)) return true;
  // A turn that nobody asked for has no page.
  const talk = shown.page.length > 0 ? [] : await shownStanding(tx, shown, () => true);
  return talk.some(({ own, speaker }) => !own && speaker === target);
}

export const feelingsField: Field = {
  usage: t(
    `真被触动时才加 "feelings":[{"target":"账号或 r7","value":2,"reason":"…"}]，value 从 -3 到 3；`,
    `Only when moved, add "feelings":[{"target":"an account or r7","value":2,"reason":"…"}], with a value from -3 to 3.`,
  ),
  apply: eachOf(feelingSchema, async (tx, { lasting, ...feeling }, { turn }) => {
    const mark = lasting ? (feeling.value > 0 ? "bond" : "scar") : null;
    await choose(tx, turn, { ...feeling, action: "feel", mark });
    return true;
  }),
};

export const tendField: Field = {
  ownersUsage: t(
    `- 刻骨铭心的 feeling 加 "lasting":true，成为羁绊或伤痕。
- 打理在这里记下的事："tend":[{"action":"pin","target":"r7","reason":"…"}]。action 还可以是 silence（不再自己想起）、refocus（放在心上）、revisit（下次再看一眼）、dispose（放下），或对账号用 heal_scar、break_bond。`,
    `- A feeling with "lasting":true becomes a bond or a scar.
- Tend what you learned here: "tend":[{"action":"pin","target":"r7","reason":"…"}]. Other actions are silence (stop it coming to mind), refocus (keep it in mind), revisit (see it once more) and dispose, and for an account heal_scar and break_bond.`,
  ),
  apply: eachOf(tendingSchema, async (tx, tending, { conversation, turn }) => {
    const isDone = await tend(tx, conversation, tending);
    if (isDone) await choose(tx, turn, { ...tending, value: 0, mark: null });
    return isDone;
  }),
};

async function tend(
  tx: Tx,
  conversation: Conversation,
  { action, target }: Pick<Choice, "action" | "target">,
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
  if (record?.state !== "active") return false;
  if ((record.authored || record.pinnedByOperator) && (action === "silence" || action === "dispose")) return false;
  const tended = action === "pin" ? "pinned" : action === "silence" ? "silenced" : null;
  if (action === "dispose") await endRecord(tx, record, null);
  else if (action === "revisit")
    await updateSchedule(tx, conversation, { inMind: { ...scheduleOf(conversation).inMind, revisit: record.id } });
  else if (!record.pinnedByOperator) await setTended(tx, record, tended);
  if (action === "refocus")
    await updateSchedule(tx, conversation, { inMind: { ...scheduleOf(conversation).inMind, focus: record.id } });
  return true;
}
