import { DAY, MINUTE, SECOND } from "../base/clock.js";
import { defineTexts, type Text, t } from "../base/text.js";
import { type ConnectorRow, updateConnector } from "../chat/connectors.js";
import { LATE_MS } from "../chat/duplicates.js";
import type { Incoming } from "../ports/connector.js";
import { clearAlert, raiseAlert } from "../store/alerts.js";
import type { Tx } from "../store/transaction.js";

const TEXTS = defineTexts("clock", {
  fast: (connector: string, minutes: number) =>
    t(
      `这台电脑的时钟比 ${connector} 的快${spanOf(minutes).zh}，所以角色的时间是错的，有时限的回复也可能发不出去。`,
      `This computer's clock is ${spanOf(minutes)} ahead of ${connector}'s, so the persona has the wrong time, and replies with a time limit may not go out.`,
    ),
  slow: (connector: string, minutes: number) =>
    t(
      `这台电脑的时钟比 ${connector} 的慢${spanOf(minutes).zh}，所以角色的时间是错的。`,
      `This computer's clock is ${spanOf(minutes)} behind ${connector}'s, so the persona has the wrong time.`,
    ),
  set: t(
    "请在两边都打开自动设置时间，并检查系统的时区。下一条准时的消息会结束这条告警。",
    "Turn on automatic time at both ends, and check the system's time zone. The next message that is on time ends this alert.",
  ),
  doubt: (connector: string, minutes: number) =>
    t(
      `${connector} 刚送来的一条消息，按这台电脑的时钟是${spanOf(minutes).zh}前发的，所以没有回复。`,
      `A message that ${connector} has just delivered is ${spanOf(minutes)} old by this computer's clock, so it was not answered.`,
    ),
  check: t(
    "如果它是刚发的，说明时钟快了：请打开自动设置时间，并检查系统的时区。",
    "If it was just sent, the clock is fast: turn on automatic time, and check the system's time zone.",
  ),
});

export function spanOf(minutes: number): Text {
  const hours = Math.round(minutes / 6) / 10;
  return minutes < 120 ? t(` ${minutes} 分钟`, `${minutes} min`) : t(` ${hours} 小时`, `${hours} h`);
}

const minutesIn = (ms: number): number => Math.round(Math.abs(ms) / MINUTE);
const wrongCause = (connector: string): string => `connector:${connector}:clock`;
const doubtCause = (connector: string): string => `connector:${connector}:clock-doubt`;

export function isWrongClock(cause: string): boolean {
  return /^connector:[^:]+:clock$/.test(cause);
}

type Skew = Pick<ConnectorRow, "skewMs" | "lagMs" | "lagAt">;

const IN_STEP: Skew = { skewMs: 0, lagMs: 0, lagAt: 0 };
/** Long enough to tell apart two times that are given in whole seconds. */
const APART_MS = 5 * SECOND;

/**
 * What a live message says of the clocks. One that is late may only have been replayed. But replays come in a rush and
 * differ in age, whereas under a fast clock messages that come apart are equally late, and none is less late.
 */
function skewAfter(known: Skew, { sentAt, polledEveryMs = 0 }: Incoming, now: number): Skew {
  const lagMs = Math.round(now - sentAt);
  const isOnTimeBy = (skewMs: number): boolean =>
    lagMs >= skewMs - LATE_MS && lagMs <= skewMs + LATE_MS + polledEveryMs;
  if (isOnTimeBy(0)) return IN_STEP;
  if (isOnTimeBy(known.skewMs)) return known;
  const [apart, change] = [now - known.lagAt, Math.abs(lagMs - known.lagMs)];
  const isEquallyLate = apart >= APART_MS && change < Math.min(SECOND + apart / 20, MINUTE);
  if (lagMs < 0 || isEquallyLate) return { skewMs: lagMs, lagMs, lagAt: now };
  if (apart < APART_MS && change < APART_MS) return known;
  return { skewMs: lagMs < known.skewMs ? 0 : known.skewMs, lagMs, lagAt: now };
}

/** Returns how far our clock is known to be ahead of the platform's, having learned what this message shows. */
export async function measureSkew(tx: Tx, connector: ConnectorRow | undefined, message: Incoming): Promise<number> {
  if (!connector || message.fromHistory) return connector?.skewMs ?? 0;
  const { id } = connector;
  const { skewMs, lagMs, lagAt } = skewAfter(connector, message, tx.now);
  if (lagMs === connector.lagMs && skewMs === connector.skewMs) return skewMs;
  await updateConnector(tx, id, { skewMs, lagMs, lagAt });
  if (lagMs === 0 || skewMs !== 0) await clearAlert(tx, doubtCause(id));
  if (skewMs === 0) await clearAlert(tx, wrongCause(id));
  else if (skewMs !== connector.skewMs) {
    const problem = (skewMs > 0 ? TEXTS.fast : TEXTS.slow)(id, minutesIn(skewMs));
    await raiseAlert(tx, { cause: wrongCause(id), problem, fix: TEXTS.set });
  }
  return skewMs;
}

/** For a live message that goes unanswered because it seems older than the first connection. */
export async function doubtClock(tx: Tx, connector: string, { sentAt }: Incoming): Promise<void> {
  if (tx.now - sentAt <= LATE_MS) return;
  const problem = TEXTS.doubt(connector, minutesIn(tx.now - sentAt));
  await raiseAlert(tx, { cause: doubtCause(connector), problem, fix: TEXTS.check }, tx.now + DAY);
}

export async function forgetSkew(tx: Tx, connector: string): Promise<void> {
  await updateConnector(tx, connector, IN_STEP);
  for (const cause of [wrongCause, doubtCause]) await clearAlert(tx, cause(connector));
}
