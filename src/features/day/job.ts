import { HOUR } from "../../base/clock.js";
import { localTime, nextLocal } from "../../base/local-time.js";
import { type CodedText, defineTexts, type Fault, readText, storeText, type Text, t } from "../../base/text.js";
import { characterIn } from "../../chat/character.js";
import { SELF } from "../../chat/conversations.js";
import type { Ports } from "../../hooks/feature.js";
import type { Reading } from "../../model/answer.js";
import { type Asking, askingJob } from "../../model/asking-job.js";
import { type Attempts, chooseEndpoint, mayHaveBeenBilled, NO_ROOM, withFailure } from "../../model/attempts.js";
import { budgetDay, type Call, checkCaps, type OpenCall, openCall } from "../../model/calls.js";
import { listPauses, NO_MODEL } from "../../model/pauses.js";
import type { Endpoint } from "../../ports/model.js";
import { clearAlert, raiseAlert } from "../../store/alerts.js";
import type { Job } from "../../store/scheduler.js";
import type { Tx } from "../../store/transaction.js";
import { earliest, type Next } from "../../store/work.js";
import { type Day, type DayKey, findDay, keyOf, saveDay, UNPLANNED, WORK, wantToday } from "./days.js";
import { answerSchema, type Line } from "./lines.js";
import { composePlanning } from "./prompt.js";

const TEXTS = defineTexts("day", {
  unplanned: (why: Text) =>
    t(`今天的安排没有写成，回复照常。${why.zh}`, `Today could not be planned. Replies go on. ${why}`),
  unplannedFix: t(
    '可以在控制台“记忆”页的“它的一天”里重新安排或自己写，或运行 "day plan"。',
    'Ask again or write it yourself, under Memory and Its day in the console, or run "day plan".',
  ),
  held: (problem: Text, fix: Text) => t(`${problem.zh}${fix.zh}`, `${problem} ${fix}`),
  cutOff: t("调用四次都被中途打断了。", "Its call was cut off four times."),
  modelPaused: t('模型已暂停使用。原因可用 "status" 查看。', 'The model is paused. "status" says why.'),
});

const purpose = "day";
const EARLIER_PLANS = 3;

interface Begun extends Asking {
  key: DayKey;
}

/** The day job. It only ever looks at today, so a day that was missed stays unplanned. */
export function dayJob(ports: Ports): Job {
  return askingJob(ports, {
    kind: WORK.kind,
    purpose,
    schema: answerSchema,
    advance: (tx) => advance(tx, ports.model.route(purpose)),
    async commit(tx, { key, call }: Begun, result) {
      const day = await findDay(tx, key);
      if (day?.state === "calling") await commit(tx, day, call, result, ports.random());
    },
  });
}

const midnight = ({ now, settings }: Tx): number => nextLocal(0, now, settings.persona.timezone);

async function advance(tx: Tx, route: readonly Endpoint[]): Promise<Begun | Next> {
  if (!tx.settings.life.day) return clearAlert(tx, UNPLANNED).then(() => ({ at: null }));
  if (await hasTalkedLately(tx)) await wantToday(tx);
  const day = await findDay(tx, keyOf(tx));
  const step = day?.state === "due" || day?.state === "calling" ? await begin(tx, day, route) : { at: null };
  return "call" in step ? step : earliest([step, { at: midnight(tx) }]);
}

/** Whether a chat had a turn today or yesterday. If not, the plan waits until one does, so an idle home pays nothing. */
async function hasTalkedLately({ db, now, settings }: Tx): Promise<boolean> {
  const last = await db
    .selectFrom("turns")
    .select("startedAt")
    .where("conversation", "!=", SELF)
    .orderBy("id", "desc")
    .limit(1)
    .executeTakeFirst();
  const dayOf = (at: number): number => localTime(at, settings.persona.timezone).day;
  return last !== undefined && dayOf(last.startedAt) >= dayOf(now) - 1;
}

async function begin(tx: Tx, day: Day, route: readonly Endpoint[]): Promise<Begun | Next> {
  const before: Attempts = JSON.parse(day.attempts);
  const attempts = day.state === "calling" ? { ...before, cutOffs: before.cutOffs + 1 } : before;
  const wait = async (next: Next, problem: CodedText | null, kept = attempts): Promise<Next> => {
    await saveDay(tx, day, { state: "due", attempts: JSON.stringify(kept), problem: problem && storeText(problem) });
    return next;
  };
  const held = ({ problem, fix }: Fault): CodedText => TEXTS.held(problem, fix);
  if (route.length === 0) return wait({ at: null, waitingFor: "model" }, held(NO_MODEL));

  const circumstances = { now: tx.now, paidRetries: tx.settings.paidRetries, pauses: await listPauses(tx) };
  const choice = chooseEndpoint(route, attempts, circumstances);
  const last = day.state === "calling" ? null : readText(day.problem);
  if (choice.kind === "wait") return wait(choice.next, choice.next.waitingFor === "model" ? TEXTS.modelPaused : last);
  if (choice.kind === "give_up") {
    const wasOnlyRefused = !mayHaveBeenBilled(attempts) && !Object.values(attempts.tried).some(({ spent }) => spent);
    if (!wasOnlyRefused || !last) return fail(tx, day, last ?? TEXTS.cutOff);
    // Refusals cost nothing, and a few minutes without a network should not cost it the day.
    await alert(tx, day, last);
    return wait({ at: tx.now + HOUR, waitingFor: "retry" }, last, { ...attempts, tried: {} });
  }

  const { endpoint } = choice;
  const { messages, tokens } = composePlanning(
    characterIn(tx, null),
    tx.settings.persona,
    day.date,
    await earlierPlans(tx, day),
    endpoint.maxInputTokens,
  );
  if (tokens > endpoint.maxInputTokens) return fail(tx, day, held(NO_ROOM));
  const call: Call = { purpose, endpoint, conversation: null, priority: "unprompted", inputTokens: tokens };
  const cap = await checkCaps(tx, call);
  if (cap) return wait({ at: (await budgetDay(tx)).endsAt, waitingFor: "cap" }, held(cap));
  await saveDay(tx, day, { state: "calling", attempts: JSON.stringify(choice.attempts), problem: null });
  return { key: day, messages, call: await openCall(tx, call, null) };
}

/** Oldest first. */
async function earlierPlans({ db }: Tx, { character, date }: DayKey): Promise<Day[]> {
  const days = await db
    .selectFrom("days")
    .selectAll()
    .where("character", "=", character)
    .where("date", "<", date)
    .where("lines", "!=", "[]")
    .orderBy("date", "desc")
    .limit(EARLIER_PLANS)
    .execute();
  return days.reverse();
}

async function commit(
  tx: Tx,
  day: Day,
  { endpoint }: OpenCall,
  result: Reading<{ day: Line[] }>,
  jitter: number,
): Promise<void> {
  if ("answer" in result) {
    await saveDay(tx, day, { state: "planned", lines: JSON.stringify(result.answer.day) });
    return clearAlert(tx, UNPLANNED);
  }
  const { failure } = result;
  if (failure.kind === "moderation") return void (await fail(tx, day, failure.problem));
  const attempts = JSON.stringify(withFailure(JSON.parse(day.attempts), endpoint, failure, tx.now, jitter));
  await saveDay(tx, day, { state: "due", attempts, problem: storeText(failure.problem) });
}

async function fail(tx: Tx, day: Day, problem: CodedText): Promise<Next> {
  await saveDay(tx, day, { state: "failed", problem: storeText(problem) });
  await alert(tx, day, problem);
  return { at: null };
}

/** It lapses with the day. A call that ends after midnight has no day left to tell of. */
async function alert(tx: Tx, { date }: Day, why: CodedText): Promise<void> {
  if (date !== keyOf(tx).date) return;
  await raiseAlert(tx, { cause: UNPLANNED, problem: TEXTS.unplanned(why), fix: TEXTS.unplannedFix }, midnight(tx));
}
