import { MINUTE } from "../../base/clock.js";
import { stampOf } from "../../base/local-time.js";
import { t } from "../../base/text.js";
import { type Conversation, updateConversation } from "../../chat/conversations.js";
import type { Ending } from "../../hooks/feature.js";
import { addRecord } from "../../memory/changes.js";
import type { Tx } from "../../store/transaction.js";
import { writeDiary } from "../diary/index.js";
import { requestTasks } from "./mailbox.js";

export const VISIT_SILENCE_MS = 30 * MINUTE;

const TEXTS = {
  episode: (from: string, to: string, turns: number) =>
    t(`${from} 到 ${to} 在这里聊过，共 ${turns} 轮。`, `Talked here from ${from} to ${to}. Turns: ${turns}.`),
};

/** A turn that dealt with messages opens a visit, or adds to one. */
export async function noteVisit(tx: Tx, { conversation, shown, answers }: Ending): Promise<void> {
  const { visitFrom, visitTurns } = conversation;
  if (answers.length === 0) return;
  if (visitFrom === null) await requestTasks(tx, tx.now + VISIT_SILENCE_MS);
  await updateConversation(tx, conversation, { visitFrom: visitFrom ?? shown.at, visitTurns: visitTurns + 1 });
}

export function openVisits({ db }: Tx): Promise<Conversation[]> {
  return db.selectFrom("conversations").selectAll().where("visitFrom", "is not", null).execute();
}

/** Leaves an episode and a diary note. Both follow from the store alone, so they cost no call and hold nothing that was said. */
export async function closeVisit(tx: Tx, conversation: Conversation): Promise<void> {
  const { id, visitFrom, visitTurns, quietAt, speaker } = conversation;
  if (visitFrom === null) return;
  const { timezone, language } = tx.settings.persona;
  const text = TEXTS.episode(
    stampOf(visitFrom, timezone),
    stampOf(Math.max(visitFrom, Math.min(quietAt, tx.now)), timezone),
    visitTurns,
  )[language];
  await addRecord(tx, { conversation: id, document: "episode", epistemic: "observed", subject: speaker, text }, []);
  await writeDiary(tx, id, null, text);
  await updateConversation(tx, conversation, { visitFrom: null, visitTurns: 0 });
}
