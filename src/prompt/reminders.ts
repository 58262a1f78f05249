import { DAY, HOUR, MINUTE } from "../base/clock.js";
import { stampOf } from "../base/local-time.js";
import { quote } from "../base/quoting.js";
import type { RejectedPlan, Trigger } from "../chat/schedule.js";
import type { Field } from "../hooks/feature.js";
import type { TurnKind } from "../ports/model.js";
import type { Occasion, Task } from "./rules.js";
import { withName } from "./transcript.js";
import type { Wording } from "./wording.js";

/** Why a turn is happening, and what is left over from the last. */
export interface TurnState {
  kind: TurnKind;
  task: Task;
  triggers: Trigger[];
  /** A line for each tool that it is offered. */
  tools: string[];
  /** Those that features add to its answer. */
  fields: Field[];
  acts: Occasion["acts"];
  /** Lines on what it has in hand, and what its tools gave. */
  taskContext: string[];
  /** A timer that is still to come. */
  check: (Trigger & { kind: "check" }) | null;
  refused: RejectedPlan[];
  /** Times in a row that the persona wrote first here, to no answer. */
  unanswered: number;
  isAsleep: boolean;
  /** It is finishing its conversations before it sleeps. */
  isDrowsy: boolean;
  wokeAt: number;
  /** Why the first call of two chose to reply. */
  intent: string | null;
}

export const USUAL: TurnState = {
  kind: "visitor",
  task: "decide",
  triggers: [],
  tools: [],
  fields: [],
  acts: { rules: [], faces: [] },
  taskContext: [],
  check: null,
  refused: [],
  unanswered: 0,
  isAsleep: false,
  isDrowsy: false,
  wokeAt: 0,
  intent: null,
};

/** Past this, an answer or a timer is late enough for the persona to know. */
const LATE_MS = 10 * MINUTE;

export function spanOf(ms: number, { span }: Wording): string {
  if (ms < HOUR) return span(Math.max(1, Math.round(ms / MINUTE)), "minute");
  return ms < 2 * DAY ? span(Math.round(ms / HOUR), "hour") : span(Math.round(ms / DAY), "day");
}

/** `oldest` is the time of the first pending message. */
export function remindersOf(
  state: TurnState,
  now: number,
  oldest: number | undefined,
  wording: Wording,
  timezone: string,
): string[] {
  const { triggers, check, refused, unanswered, isAsleep, wokeAt, intent } = state;
  const { remind } = wording;
  return [
    ...triggers.map((trigger) => triggerLine(trigger, now, wording)),
    check && remind.laterCheck(stampOf(check.at, timezone), check.note && quote(check.note)),
    ...refused.map(({ field, why }) => remind.refused(field, remind.why[why])),
    unanswered > 0 && remind.unanswered(unanswered),
    isAsleep && remind.asleep,
    state.isDrowsy && remind.drowsy,
    oldest !== undefined && now - oldest > LATE_MS && remind.old(spanOf(now - oldest, wording), oldest < wokeAt),
    intent && remind.intent(quote(intent)),
    ...state.taskContext,
  ].filter((line) => typeof line === "string");
}

function triggerLine(trigger: Trigger, now: number, wording: Wording): string {
  const { remind } = wording;
  switch (trigger.kind) {
    case "check":
      return remind.check(
        trigger.note && quote(trigger.note),
        now - trigger.at > LATE_MS ? spanOf(now - trigger.at, wording) : null,
      );
    case "poke":
      return remind.poke(withName(trigger.speaker, trigger.name));
    case "wake":
      return remind.wake(spanOf(trigger.at - trigger.sleptAt, wording));
    case "wish":
      return remind.wish(trigger.sleep, trigger.attention && JSON.stringify(trigger.attention));
    case "chatter":
      return remind.chatter[trigger.why ?? "lively"];
    case "waited":
    case "visit":
    case "bedtime":
      return remind[trigger.kind];
    default:
      return ""; // its feature has a prompt section for it
  }
}
