import { z } from "zod";
import { quote } from "../../base/quoting.js";
import { t } from "../../base/text.js";
import { getLife } from "../../chat/life.js";
import type { Feature } from "../../hooks/feature.js";
import type { Erased } from "../../hooks/tables.js";
import { storeTool } from "../../hooks/tool.js";
import type { Item, View } from "../../hooks/view.js";
import { countNew } from "../../memory/consolidation/backlog.js";
import { spentOn } from "../../model/budget.js";
import { today } from "../../model/calls.js";
import type { Tx } from "../../store/transaction.js";
import { type Choice, feelingToward, moodOf } from "./feelings.js";
import { feelingsField, tendField } from "./tend.js";

export { type Choice, listChoices } from "./feelings.js";

const TEXTS = {
  mood: (value: number) => t(`你现在的心情（-1 到 1）：${value}`, `Your mood, from -1 to 1: ${value}`),
  feeling: (target: string, value: number, reasons: [mark: "bond" | "scar" | null, reason: string][]) =>
    t(
      `你对 ${target} 的感受（-3 到 3）：${value}。${reasons.map(([mark, reason]) => `${mark ? { bond: "羁绊", scar: "伤痕" }[mark] : "最近"} ${reason}`).join("；")}`,
      `Toward ${target} you feel ${value}, from -3 to 3. ${reasons.map(([mark, reason]) => `${mark ?? "lately"}: ${reason}`).join("; ")}`,
    ),
};

const state = storeTool(
  {
    name: "state",
    usage: t("{}：你的心情，以及今天的预算用了多少", "{}: your mood, and how much of today's budget is used"),
  },
  z.unknown(),
  async ({ tx, conversation }) => {
    const life = await getLife(tx);
    const { day } = await spentOn(tx, await today(tx), null);
    const waiting = await countNew(tx, conversation.id, 1000);
    const resources = {
      tokensToday: day.tokens,
      tokensPerDay: tx.settings.budget.tokensPerDay,
      messagesAwaitingConsolidationHere: waiting,
    };
    return {
      text: JSON.stringify({
        asleep: life.sleptAt !== null,
        muted: life.muted === 1,
        mood: moodOf(life, tx.now),
        axes: JSON.parse(life.axes),
        ...resources,
      }),
    };
  },
);

async function mood({ life, now, language }: View): Promise<Item[]> {
  const value = moodOf(life, now);
  return Math.abs(value) >= 0.05 ? [{ line: TEXTS.mood(value)[language] }] : [];
}

async function feeling(view: View, target: string): Promise<Item[]> {
  const felt = await feelingToward(view, target);
  if (!felt) return [];
  const text = TEXTS.feeling(
    target,
    felt.value,
    felt.reasons.filter(({ reason }) => reason !== "").map(({ mark, reason }) => [mark, quote(reason)]),
  );
  return [{ line: text[view.language], turns: felt.reasons.map(({ turn }) => turn) }];
}

/** A feeling goes with what its turn answered, and with what it is toward. It loses its reason with anything that the turn was shown. */
async function erase({ db }: Tx, erased: Erased): Promise<void> {
  const drop = (where: Partial<Pick<Choice, "conversation" | "turn" | "target">>): Promise<unknown> =>
    db
      .deleteFrom("elections")
      .where((eb) => eb.and(where))
      .execute();
  for (const conversation of erased.conversations) await drop({ conversation });
  for (const target of erased.people) await drop({ target });
  for (const [id, { conversation }] of erased.records) await drop({ conversation, target: `r${id}` });
  if (erased.turns.size === 0) return;
  const tainted = db
    .updateTable("elections")
    .where("conversation", "in", [...erased.turns.values()])
    .where("turn", "in", [...erased.turns.keys()]);
  for (const { conversation, turn } of await tainted.set({ reason: "" }).returning(["conversation", "turn"]).execute())
    if (erased.answers.has(turn)) await drop({ conversation, turn });
}

/** Its mood, what it feels toward people and memories, and the tending of those. */
export const feelings: Feature = {
  tables: {
    elections: {
      forget: erase,
      restore: "kept",
      shownTo: (eb, { conversations }) => eb("conversation", "in", conversations),
    },
  },
  tools: () => [state],
  prompt: [
    { slot: "self", read: mood },
    { slot: "subject", read: feeling },
  ],
  fields: { feelings: feelingsField, tend: tendField },
};
