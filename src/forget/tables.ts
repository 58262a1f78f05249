import { type CodedText, defineTexts, t } from "../base/text.js";
import { getLife, updateLife } from "../chat/life.js";
import { scheduleOf, updateSchedule } from "../chat/schedule.js";
import { closeTurn, currentTurn } from "../chat/turns.js";
import { IMPERSONAL, type TableRule, type TableRules } from "../hooks/tables.js";
import { invalidateRuns } from "../memory/consolidation/runs.js";
import { forgetMirrors } from "../memory/mirror.js";
import { dropPromptsSince } from "../model/prompts.js";
import { moveBubble } from "../outbox/bubbles.js";
import type { Tx } from "../store/transaction.js";
import { eraseToolResults } from "./erase-turns.js";

const TEXTS = defineTexts("restore", {
  maybeSent: t("备份之后它可能已经发出", "it may have been sent after the backup was made"),
  restored: t("数据已从备份恢复", "the store was restored"),
});

export const RESTORED: CodedText = TEXTS.restored;

const TRACED = { forget: "traced", restore: "kept" } as const;

/** What forgetting and a restore do to each of the core's tables, in the order in which they do it. */
const CORE: TableRules = {
  messages: {
    forget: "traced",
    restore: ({ db }) => db.updateTable("messages").set({ state: "context" }).where("state", "=", "pending").execute(),
  },
  bubbles: { forget: "traced", restore: doubtUnsent },
  conversations: { forget: "traced", restore: dropOverdue },
  turns: TRACED,
  recordings: TRACED,
  records: TRACED,
  recordSources: TRACED,
  names: TRACED,
  links: TRACED,
  linkSuggestions: TRACED,
  linkCodes: { forget: "traced", restore: ({ db }) => db.deleteFrom("linkCodes").execute() },
  mirrors: { forget: "traced", restore: forgetMirrors },
  prompts: { forget: (tx, { since }) => dropPromptsSince(tx, since), restore: "kept" },
  toolRuns: { forget: eraseToolResults, restore: "kept" },
  runs: { forget: invalidateRuns, restore: ({ db }) => db.updateTable("runs").set({ state: "paused" }).execute() },
  life: { forget: "impersonal", restore: noteRestore },
  work: {
    forget: "impersonal",
    restore: ({ db, now }) =>
      db
        .updateTable("work")
        .set({ holder: null, leaseUntil: 0, waitingFor: null, dueAt: now })
        .where((eb) => eb.or([eb("dueAt", "is not", null), eb("waitingFor", "is not", null)]))
        .execute(),
  },
  connectors: {
    forget: "impersonal",
    restore: ({ db }) => db.updateTable("connectors").set({ holder: null, leaseUntil: 0 }).execute(),
  },
  alerts: { forget: "impersonal", restore: ({ db }) => db.deleteFrom("alerts").execute() },
  actions: IMPERSONAL,
  calls: IMPERSONAL,
  connectorNotes: IMPERSONAL,
  figures: IMPERSONAL,
  gaps: IMPERSONAL,
  memoryLog: IMPERSONAL,
  meta: IMPERSONAL,
  pauses: IMPERSONAL,
  promptSystems: IMPERSONAL,
  recalls: IMPERSONAL,
  spending: IMPERSONAL,
  tombstones: IMPERSONAL,
  turnCharges: IMPERSONAL,
};

/** Every table's rule, the core's first. A feature's hold whether or not the config turns it on. */
export function tableRules({
  features,
}: Pick<Tx, "features">): (Omit<TableRule<never>, "shownTo"> & { table: string })[] {
  const all = [CORE, ...features.map(({ tables = {} }) => tables)];
  return all.flatMap((rules) => Object.entries(rules).map(([table, rule]) => ({ ...rule, table })));
}

async function doubtUnsent(tx: Tx): Promise<void> {
  const unsent = tx.db.selectFrom("bubbles").selectAll().where("state", "in", ["pending", "submitted"]);
  for (const bubble of await unsent.execute()) {
    await moveBubble(tx, bubble, "submitted", TEXTS.maybeSent, { submittedAt: bubble.submittedAt ?? bubble.readyAt });
    await moveBubble(tx, bubble, "unknown", RESTORED);
  }
}

async function dropOverdue(tx: Tx): Promise<void> {
  for (const conversation of await tx.db.selectFrom("conversations").selectAll().execute()) {
    const turn = await currentTurn(tx, conversation);
    if (turn) await closeTurn(tx, conversation, turn);
    const triggers = scheduleOf(conversation).triggers?.filter(({ at }) => at > tx.now);
    await updateSchedule(tx, conversation, { wait: undefined, triggers });
  }
}

async function noteRestore(tx: Tx): Promise<void> {
  const { now } = tx;
  const { wakeAt } = await getLife(tx);
  const awake = wakeAt !== null && wakeAt <= now ? { sleptAt: null, wakeCondition: null, wakeAt: null } : {};
  await updateLife(tx, { ...awake, waking: 0, restoredAt: now, bedtimeAfter: now, dailyAfter: now });
}
