import { hash } from "node:crypto";
import { getConversation, requestJob, SELF } from "../chat/conversations.js";
import { getLife, updateLife } from "../chat/life.js";
import { signalAll } from "../chat/schedule.js";
import { emit } from "../hooks/feature.js";
import { requestEmbedding } from "../memory/embeddings.js";
import { requestIndexing } from "../memory/indexing.js";
import { requestMaintenance } from "../memory/maintenance.js";
import { reviewPauses } from "../model/pauses.js";
import { reviewTrials } from "../outbox/reins.js";
import { type Model, PURPOSES } from "../ports/model.js";
import { clearCaps, requestAlerts } from "../store/alerts.js";
import type { Tx } from "../store/transaction.js";
import { reconsider } from "../store/work.js";
import { retryCorrected } from "../turn/retry.js";

/** Judges afresh all that the settings bear on. Run it at each start and after each change. */
export async function adoptSettings(tx: Tx, model: Model): Promise<void> {
  const { persona, chatRules, budget, owners } = tx.settings;
  const fingerprint = (...parts: unknown[]): string => hash("sha256", JSON.stringify(parts), "base64url");
  const now = { environment: fingerprint(persona, chatRules), budget: fingerprint(budget, owners) };
  const embedder = model.embedder?.();
  const before = await getLife(tx);
  await updateLife(tx, { ...now, bedtimeAfter: before.bedtimeAfter ?? tx.now });
  if (before.environment !== now.environment) await signalAll(tx, "environment_change");
  if (before.budget !== now.budget) await clearCaps(tx);
  const endpoints = PURPOSES.flatMap((purpose) => model.route(purpose));
  await reviewPauses(tx, [...endpoints, ...(embedder ? [embedder.endpoint] : [])]);
  await retryCorrected(tx, endpoints);
  await reviewTrials(tx);
  await reconsider(tx);
  await requestJob(tx, "decide", await getConversation(tx, SELF));
  await requestAlerts(tx);
  await requestMaintenance(tx);
  await requestIndexing(tx);
  if (embedder) await requestEmbedding(tx);
  await emit(tx, "configured", null);
}
