import { DAY, FOREVER, MINUTE } from "../base/clock.js";
import { dateOf, localTime, weekdayOf } from "../base/local-time.js";

export interface Period {
  from: number;
  to: number;
}

export const EVER: Period = { from: 0, to: FOREVER };

// The look-behinds keep out such as 晚上回家 and 以前天天.
/** The first and last day that a phrase means, counted from today. `weekday` is 0 on a Monday, and `date` on the 1st. */
const PHRASES: [RegExp, (today: { weekday: number; date: number }) => [number, number]][] = [
  [/(?<![以之从提眼目])前天|day before yesterday/, () => [-2, -2]],
  [/昨[天晚儿]|yesterday|last night/, () => [-1, -1]],
  [/上上个?(?:周|星期|礼拜)/, ({ weekday }) => [-weekday - 14, -weekday - 8]],
  [/(?<![晚早马路网身赶加])上个?(?:周|星期|礼拜)|last week/, ({ weekday }) => [-weekday - 7, -weekday - 1]],
  [/[这本]个?(?:周|星期|礼拜)|this week/, ({ weekday }) => [-weekday, 0]],
  [/(?<![晚早马路网身赶加])上个?月|last month/, ({ date }) => [-date - 31, -date - 1]],
  [/前[几两]天|[这那]几天|前阵子|the other day|few days ago/, () => [-10, 0]],
  [/(?<![晚早马路网身赶加])上[次回]|last time/, () => [-3650, 0]],
];

/** The time that a text looks back to, as in 上周我们聊了什么. */
export function periodIn(text: string, now: number, timezone: string): Period | null {
  const [, daysOf] = PHRASES.find(([phrase]) => phrase.test(text.toLowerCase())) ?? [];
  if (!daysOf) return null;
  const local = localTime(now, timezone);
  const [first, last] = daysOf({ weekday: (weekdayOf(local) + 6) % 7, date: Number(dateOf(local).slice(8)) - 1 });
  const midnight = now - local.minute * MINUTE - (now % MINUTE);
  return { from: midnight + first * DAY, to: midnight + (last + 1) * DAY - 1 };
}
