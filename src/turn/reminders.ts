import { DAY, HOUR, MINUTE } from "../clock.js";
import type { Field } from "../hooks/feature.js";
import { stampOf } from "../local-time.js";
import type { TurnKind } from "../model/port.js";
import type { Cue, Refused } from "../plans/agenda.js";
import { quote } from "./quoting.js";
import { withName } from "./transcript.js";
import type { Task, Wording } from "./wording.js";

/** Why a turn is happening, and what is left over from the last. */
export interface Situation {
  kind: TurnKind;
  task: Task;
  cues: Cue[];
  /** A line for each tool that it is offered. */
  tools: string[];
  /** Those that features add to its answer. */
  fields: Field[];
  /** Lines on what it has in hand, and what its tools gave. */
  business: string[];
  /** A timer that is still to come. */
  check: (Cue & { kind: "check" }) | null;
  refused: Refused[];
  /** Times in a row that the persona wrote first here, to no answer. */
  unanswered: number;
  isAsleep: boolean;
  wokeAt: number;
  /** Why the first call of two chose to reply. */
  intent: string | null;
}

export const USUAL: Situation = {
  kind: "visitor",
  task: "decide",
  cues: [],
  tools: [],
  fields: [],
  business: [],
  check: null,
  refused: [],
  unanswered: 0,
  isAsleep: false,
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
  situation: Situation,
  now: number,
  oldest: number | undefined,
  wording: Wording,
  timezone: string,
): string[] {
  const { cues, check, refused, unanswered, isAsleep, wokeAt, intent } = situation;
  const { remind } = wording;
  return [
    ...cues.map((cue) => cueLine(cue, now, wording)),
    check && remind.laterCheck(stampOf(check.at, timezone), check.note && quote(check.note)),
    ...refused.map(({ field, why }) => remind.refused(field, remind.why[why])),
    unanswered > 0 && remind.unanswered(unanswered),
    isAsleep && remind.asleep,
    oldest !== undefined && now - oldest > LATE_MS && remind.old(spanOf(now - oldest, wording), oldest < wokeAt),
    intent && remind.intent(quote(intent)),
    ...situation.business,
  ].filter((line) => typeof line === "string");
}

function cueLine(cue: Cue, now: number, wording: Wording): string {
  const { remind } = wording;
  switch (cue.kind) {
    case "check":
      return remind.check(cue.note && quote(cue.note), now - cue.at > LATE_MS ? spanOf(now - cue.at, wording) : null);
    case "poke":
      return remind.poke(withName(cue.speaker, cue.name));
    case "wake":
      return remind.wake(spanOf(cue.at - cue.sleptAt, wording));
    case "wish":
      return remind.wish(cue.sleep, cue.attention && JSON.stringify(cue.attention));
    case "waited":
    case "visit":
    case "chatter":
    case "bedtime":
      return remind[cue.kind];
    default:
      return ""; // its feature has a prompt section for it
  }
}
