import { sql } from "kysely";
import { HOUR } from "../clock.js";
import { DISCONNECTED_MS, listConnectors, offlineCause } from "../connector/connectors.js";
import type { Tx } from "../store/transaction.js";
import { defineTexts, readText, type Text, t } from "../text.js";
import type { Next } from "../work/rows.js";
import { clear, raise } from "./alerts.js";

const TEXTS = defineTexts("alert", {
  offline: (id: string, problem: Text | null) =>
    t(`${id} 已离线。${problem?.zh ?? ""}`, `${id} is offline. ${problem ?? ""}`.trim()),
  offlineFix: t('请运行 "doctor"。', 'Run "doctor".'),
  unknownSends: t("最近一小时有几条消息可能没有送达。", "Several sends in the last hour may not have arrived."),
  unknownSendsFix: t(
    '请确认账号已登录且没有受限，再查看发件箱或 "outbox list"。',
    'Check that the account is logged in and not restricted, then see "outbox list".',
  ),
});

const PILE = 3;

/** Raises the causes that only time reveals. Returns when to look again. */
export async function watch(tx: Tx): Promise<Next[]> {
  const looks: Next[] = [];
  for (const { id, state, downSince, leaseUntil, problem, fix } of await listConnectors(tx)) {
    // One that reports itself offline has raised its alert with that report.
    if (state === "offline" || downSince === null || leaseUntil <= tx.now) continue;
    if (downSince + DISCONNECTED_MS > tx.now) looks.push({ at: downSince + DISCONNECTED_MS });
    else
      await raise(tx, {
        cause: offlineCause(id),
        problem: TEXTS.offline(id, readText(problem)),
        fix: readText(fix) ?? TEXTS.offlineFix,
      });
  }

  const recent = await tx.db
    .selectFrom("bubbles")
    .select("id")
    .where("state", "=", sql.lit("unknown"))
    .where("submittedAt", ">", tx.now - HOUR)
    .limit(PILE)
    .execute();
  const pile = { cause: "outbox:unknown", problem: TEXTS.unknownSends, fix: TEXTS.unknownSendsFix };
  if (recent.length >= PILE) await raise(tx, pile, tx.now + 6 * HOUR);
  else if (recent.length === 0) await clear(tx, pile.cause);
  return looks;
}
