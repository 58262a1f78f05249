import type { z } from "zod";
import { SECOND } from "../../base/clock.js";
import { estimateTokens, quoteShort } from "../../base/quoting.js";
import { defineTexts, type Fault, lastFault, readText, storeFault, type Text, t } from "../../base/text.js";
import { hiddenPlaces } from "../../chat/erasures.js";
import type { Message } from "../../chat/messages.js";
import { answerOf, type Reading } from "../../model/answer.js";
import { type Attempts, chooseEndpoint, isCutOff, NO_ATTEMPTS, NO_ROOM, withFailure } from "../../model/attempts.js";
import { budgetDay, type Call, checkCaps, closeCall, type OpenCall, openCall } from "../../model/calls.js";
import { listPauses, NO_MODEL } from "../../model/pauses.js";
import type { Failure, Model, PromptMessage, TraceReader } from "../../ports/model.js";
import type { Job } from "../../store/scheduler.js";
import type { Transactions, Tx } from "../../store/transaction.js";
import { claimLease, finishWork, type Next, renewLease } from "../../store/work.js";
import { applyPatch } from "./apply.js";
import { adviceSchema, consolidationSchema } from "./patch.js";
import { ADVICE_TOKENS, composePage, nextSources, type Traces } from "./prompt.js";
import { endRun, findRun, pageOf, pauseRun, type Run, turnPage, updateRun } from "./runs.js";

const TEXTS = defineTexts("consolidation", {
  segmentOver: t("这次整理已用完一段的调用次数。", "The run has used its calls for one segment."),
  segmentOverFix: t(
    "请在控制台的总览页点“整理记忆”继续，或调高 memory.callsPerSegment。",
    'Run "consolidate" to go on, or raise memory.callsPerSegment.',
  ),
  cutOff: t("整理这一页时，桥接程序已经四次中途停止。", "The bridge stopped during this page's call, four times over."),
  cutOffFix: t("原因请看日志。", "Look in the log for why."),
  modelPaused: t("模型已暂停使用。", "The model is paused."),
  modelPausedFix: t('原因可用 "status" 查看。', '"status" says why.'),
  noTrace: t("宿主程序读不到一条 trace。", "The host could not read a trace."),
  noTraceFix: t("请调用 recoverConsolidations()。", "Call recoverConsolidations()."),
  rejected: (why: Text) => t(`模型对记忆的修改没有被采纳。${why.zh}`, `The model's patch was rejected. ${why}`),
  rejectedFix: t("请重试，或让更强的模型来整理记忆。", "Try again, or route consolidation to a stronger model."),
  unoffered: t("它索要了并未提供的上下文。", "It asked for context that it was not offered."),
});

export interface ConsolidatePorts {
  transactions: Transactions;
  model: Model;
  random(): number;
  readTrace?: TraceReader;
}

type Answer = z.output<typeof consolidationSchema>;
type Advice = z.output<typeof adviceSchema>;

interface Begun {
  call: OpenCall & { purpose: "consolidation" | "memory_assistant" };
  messages: PromptMessage[];
}

const SEGMENT_OVER = { problem: TEXTS.segmentOver, fix: TEXTS.segmentOverFix };
const CUT_OFF = { problem: TEXTS.cutOff, fix: TEXTS.cutOffFix };
const MODEL_PAUSED = { problem: TEXTS.modelPaused, fix: TEXTS.modelPausedFix };
const NO_TRACE = { problem: TEXTS.noTrace, fix: TEXTS.noTraceFix };

/** The consolidate job: one call on one conversation's run, between two transactions, as a turn is. */
export function consolidateJob({ transactions, model, random, readTrace }: ConsolidatePorts): Job {
  return async (key, signal) => {
    const traces = readTrace ? await readTraces(transactions, key, readTrace, signal) : new Map();
    const begun = await transactions.run(async (tx) => {
      if (!(await claimLease(tx, "consolidate", key))) return null;
      const run = await findRun(tx, key);
      const step = run && mayGoOn(run) ? await plan(tx, run, model, traces) : { at: null };
      if (!("at" in step)) return step.begin();
      await finishWork(tx, "consolidate", key, step);
      return null;
    });
    if (!begun) return;
    const { call, messages } = begun;
    const completion = await model.complete({ endpoint: call.endpoint, purpose: call.purpose, messages, signal });
    const result = answerOf<Answer | Advice>(
      completion,
      call.purpose === "memory_assistant" ? adviceSchema : consolidationSchema,
    );
    await transactions.runWithRetry(async (tx) => {
      const run = (await renewLease(tx, "consolidate", key)) ? await findRun(tx, key) : undefined;
      const failure = run && !isCutOff(completion, signal) ? await commit(tx, run, call, result, random()) : null;
      await closeCall(tx, call, completion, "failure" in result ? result.failure : failure, result.quality);
      await finishWork(tx, "consolidate", key, { at: tx.now });
    }, signal);
  };
}

async function readTraces(
  transactions: Transactions,
  key: string,
  read: TraceReader,
  signal: AbortSignal,
): Promise<Traces | null> {
  const messages = await transactions.run(async (tx): Promise<Message[]> => {
    const run = await findRun(tx, key);
    return run && mayGoOn(run) ? nextSources(tx, run) : [];
  });
  const traces = new Map<number, string | null>();
  for (const { id, trace } of messages) {
    const text = trace === null ? null : await read(trace, id, signal);
    if (text === undefined) return null;
    if (trace !== null) traces.set(id, text);
  }
  return traces;
}

/** What the operator asked for is paused by a cap or a paused model only until that lifts. */
function mayGoOn({ state, standing, problem }: Run): boolean {
  if (state !== "paused") return true;
  const code = readText(problem)?.code ?? "";
  return standing === "owner" && (code.startsWith("cap.") || code === TEXTS.modelPaused.code);
}

/** The cap or pause that keeps the first of these runs from its call, if none is in a call now. */
export async function obstacleTo(tx: Tx, runs: Run[], model: Model): Promise<"cap" | "model" | null> {
  if (!runs[0] || runs.some(({ state }) => state === "calling")) return null;
  const step = await plan(tx, runs[0], model, new Map());
  return "at" in step && (step.waitingFor === "cap" || step.waitingFor === "model") ? step.waitingFor : null;
}

async function plan(
  tx: Tx,
  run: Run,
  model: Model,
  traces: Traces | null,
): Promise<{ begin(): Promise<Begun> } | Next> {
  const pause = (why: Fault, isFault = false): Promise<Next> =>
    pauseRun(tx, run, why, isFault).then(() => ({ at: null }));
  const hold = (why: Fault, until: Next): Promise<Next> =>
    pauseRun(tx, run, why, false).then(() => (mayGoOn(run) ? until : { at: null }));
  if (run.state === "paused") await updateRun(tx, run, { state: "running", problem: null, fix: null });
  if ((await hiddenPlaces(tx)).includes(run.conversation)) return { at: tx.now + SECOND };
  const before: Attempts = JSON.parse(run.attempts);
  const attempts = run.state === "calling" ? { ...before, cutOffs: before.cutOffs + 1 } : before;
  const sources = await nextSources(tx, run);
  if (sources.length === 0) return endRun(tx, run).then(() => ({ at: null }));
  if (!traces) return pause(NO_TRACE, true);

  // The assistant is only asked where a call remains for the persona itself.
  const isAssistant = tx.settings.memory.assistant && !pageOf(run).advice && run.callsLeft >= 2;
  const purpose = isAssistant ? "memory_assistant" : "consolidation";
  const route = model.route(purpose);
  if (route.length === 0) return pause(NO_MODEL);
  const choice = chooseEndpoint(route, attempts, {
    now: tx.now,
    paidRetries: tx.settings.paidRetries,
    pauses: await listPauses(tx),
  });
  if (choice.kind === "give_up") return pause(run.state === "calling" ? CUT_OFF : lastFault(run), true);
  if (choice.kind === "wait") return choice.next.waitingFor === "model" ? hold(MODEL_PAUSED, choice.next) : choice.next;
  if (run.callsLeft <= 0) return pause(SEGMENT_OVER);

  const { endpoint } = choice;
  const prompt = await composePage(tx, run, sources, traces, isAssistant, endpoint);
  if (!prompt) return pause(NO_ROOM, true);
  // It counts against the day, but not against the conversation's share, which is for replies.
  const call: Call = { purpose, endpoint, conversation: null, priority: run.standing, inputTokens: prompt.tokens };
  const cap = await checkCaps(tx, call);
  if (cap) return hold(cap, { at: (await budgetDay(tx)).endsAt, waitingFor: "cap" });
  const page = JSON.stringify(isAssistant ? { ...prompt.page, advice: [] } : prompt.page);
  return {
    async begin() {
      const attempts = JSON.stringify(choice.attempts);
      await updateRun(tx, run, { state: "calling", page, callsLeft: run.callsLeft - 1, attempts });
      return { messages: prompt.messages, call: { ...(await openCall(tx, call, null)), purpose } };
    },
  };
}

/** Returns the failure, if the call gave nothing that could be used. */
async function commit(
  tx: Tx,
  run: Run,
  call: Begun["call"],
  result: Reading<Answer | Advice>,
  jitter: number,
): Promise<Failure | null> {
  // Advice that fails is only done without.
  if ("failure" in result && call.purpose === "memory_assistant") return keepAdvice(tx, run, { observations: [] });
  const failure = "failure" in result ? result.failure : await takeAnswer(tx, run, result.answer);
  if (failure?.kind === "moderation") {
    // The same page would be refused every night, and all behind it would wait.
    await turnPage(tx, run, "skipped");
    tx.log(
      "warn",
      { conversation: run.conversation },
      "The provider's moderation refused a page, which will not be consolidated",
    );
  } else if (failure) {
    const attempts = JSON.stringify(withFailure(JSON.parse(run.attempts), call.endpoint, failure, tx.now, jitter));
    // Otherwise the tries during a long lock-out would use up the segment.
    const callsLeft = run.callsLeft + (failure.kind === "locked_out" ? 1 : 0);
    await updateRun(tx, run, { state: "running", attempts, callsLeft, ...storeFault(failure) });
  }
  return failure;
}

async function takeAnswer(tx: Tx, run: Run, answer: Answer | Advice): Promise<Failure | null> {
  if ("observations" in answer) return keepAdvice(tx, run, answer);
  const page = pageOf(run);
  if (!("readContext" in answer)) return applyPatch(tx, run, answer).then(() => null);
  if (answer.readContext.cursor !== page.offered)
    return { kind: "broken", problem: TEXTS.rejected(TEXTS.unoffered), fix: TEXTS.rejectedFix };
  await updateRun(tx, run, {
    state: "running",
    page: JSON.stringify({ ...page, cursor: page.offered }),
    attempts: JSON.stringify(NO_ATTEMPTS),
  });
  return null;
}

async function keepAdvice(tx: Tx, run: Run, { observations }: Advice): Promise<null> {
  const lines = observations
    .slice(0, 20)
    .map((it) => quoteShort(`${it.category} ${it.recordIds.join()} ${it.detail}`, 200));
  while (estimateTokens(lines.join("\n")) > ADVICE_TOKENS) lines.pop();
  await updateRun(tx, run, { state: "running", page: JSON.stringify({ ...pageOf(run), advice: lines }) });
  return null;
}
