import type { z } from "zod";
import { estimateTokens } from "../../base/quoting.js";
import { defineTexts, type Text, t } from "../../base/text.js";
import type { Reading as Answered } from "../../model/answer.js";
import { type Asking, askingJob } from "../../model/asking-job.js";
import { type Attempts, chooseEndpoint, withFailure } from "../../model/attempts.js";
import { type Call, checkCaps, openCall } from "../../model/calls.js";
import { listPauses, NO_MODEL } from "../../model/pauses.js";
import type { Endpoint, Model } from "../../ports/model.js";
import type { Job } from "../../store/scheduler.js";
import type { Transactions, Tx } from "../../store/transaction.js";
import type { Next } from "../../store/work.js";
import { findBuild, publish, stopBuild, updateBuild } from "./builds.js";
import { itemsOf } from "./items.js";
import { acceptPatterns, answerSchema, type ReadingItem } from "./patterns.js";
import { batchesOf, roomIn, scopeAfter } from "./plan.js";
import { composeReading } from "./prompt.js";
import { updateReading, wantReadings } from "./readings.js";
import type { Build, Reading } from "./tables.js";

const TEXTS = defineTexts("build", {
  noModel: (fix: Text) => t(`还没有设置模型。${fix.zh}`, `No model is set. ${fix}`),
  failing: (count: number) =>
    t(
      `模型连续 ${count} 批都失败了。可用 "doctor" 检查。`,
      `The model failed on ${count} batches in a row. "doctor" checks it.`,
    ),
  modelPaused: t('模型已暂停使用。原因可用 "status" 查看。', 'The model is paused. "status" says why.'),
  noBudget: (fix: Text) => t(`今天的预算不够了。${fix.zh}`, `Today's budget has no room for it. ${fix}`),
});

interface Begun extends Asking {
  reading: number;
  items: ReadingItem[];
}

const purpose = "consolidation";
/** One bad batch must not hold up the rest, nor a bad model be paid for every batch. */
const MAX_FAILURES = 3;

/** The build job. Each run plans one scope, makes one call, or publishes. It never writes a record. */
export function buildJob(ports: { transactions: Transactions; model: Model; random(): number }): Job {
  return askingJob(ports, {
    kind: "build",
    purpose,
    schema: answerSchema,
    async advance(tx) {
      const build = await findBuild(tx, "unfinished");
      return build?.problem === null ? advance(tx, build, ports.model.route(purpose)) : { at: null };
    },
    commit: (tx, begun: Begun, result) => commit(tx, begun, result, ports.random()),
  });
}

async function advance(tx: Tx, build: Build, route: readonly Endpoint[]): Promise<Begun | Next> {
  if (route.length === 0) return stopBuild(tx, build, TEXTS.noModel(NO_MODEL.fix));
  if (build.failures >= MAX_FAILURES) return stopBuild(tx, build, TEXTS.failing(MAX_FAILURES));
  const reading = await tx.db
    .selectFrom("readings")
    .selectAll()
    .where("state", "in", ["due", "calling"])
    .orderBy("id")
    .limit(1)
    .executeTakeFirst();
  if (reading) return begin(tx, build, reading, route);
  const scope = await scopeAfter(tx, build);
  if (scope) {
    await wantReadings(tx, build, scope, await batchesOf(tx, scope, roomIn(route)));
    await updateBuild(tx, scope);
  } else await publish(tx, build);
  return { at: scope ? tx.now : null };
}

async function begin(tx: Tx, build: Build, reading: Reading, route: readonly Endpoint[]): Promise<Begun | Next> {
  const before: Attempts = JSON.parse(reading.attempts);
  const attempts = reading.state === "calling" ? { ...before, cutOffs: before.cutOffs + 1 } : before;
  const circumstances = { now: tx.now, paidRetries: tx.settings.paidRetries, pauses: await listPauses(tx) };
  const choice = chooseEndpoint(route, attempts, circumstances);
  if (choice.kind === "wait")
    return choice.next.waitingFor === "model" ? stopBuild(tx, build, TEXTS.modelPaused) : choice.next;
  if (choice.kind === "give_up") {
    await updateReading(tx, reading.id, { state: "failed" });
    await updateBuild(tx, { failures: build.failures + 1 });
    return { at: tx.now };
  }
  const items = await itemsOf(tx, reading);
  const messages = composeReading(tx.settings, reading.level, items);
  const inputTokens = estimateTokens(messages.map(({ content }) => content).join());
  // It leaves the day's reserve to those who are waiting for an answer.
  const call: Call = { purpose, endpoint: choice.endpoint, conversation: null, priority: "unprompted", inputTokens };
  const cap = await checkCaps(tx, call);
  if (cap) return stopBuild(tx, build, TEXTS.noBudget(cap.fix));
  await updateReading(tx, reading.id, { state: "calling", attempts: JSON.stringify(choice.attempts) });
  return { reading: reading.id, items, messages, call: await openCall(tx, call, null) };
}

async function commit(
  tx: Tx,
  begun: Begun,
  result: Answered<z.output<typeof answerSchema>>,
  jitter: number,
): Promise<void> {
  const { items, call } = begun;
  const reading = await tx.db.selectFrom("readings").selectAll().where("id", "=", begun.reading).executeTakeFirst();
  if (!reading) return; // something that it was shown has been forgotten
  if ("failure" in result) {
    const { failure } = result;
    const attempts = JSON.stringify(withFailure(JSON.parse(reading.attempts), call.endpoint, failure, tx.now, jitter));
    await updateReading(tx, reading.id, { attempts, state: failure.kind === "moderation" ? "refused" : "due" });
    return;
  }
  for (const pattern of acceptPatterns(reading.level, items, result.answer))
    await tx.db
      .insertInto("patterns")
      .values({ ...pattern, reading: reading.id, createdAt: tx.now })
      .execute();
  await updateReading(tx, reading.id, { state: "done", model: call.endpoint.name, published: 0 });
  await updateBuild(tx, { failures: 0 });
}
