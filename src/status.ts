import { countRequests, type RequestState } from "./account/requests.js";
import type { Alert } from "./alerts/alert.js";
import { standingAlerts } from "./alerts/alerts.js";
import { type ConnectorRow, type GapRow, latestGaps, listConnectors } from "./connector/connectors.js";
import { listRuns } from "./consolidation/runs.js";
import { countMessages } from "./inbox/messages.js";
import { type Attention, attentionOf } from "./life/attention.js";
import { getLife, type WakeCondition } from "./life/life.js";
import { type Spend, spentOn } from "./model/budget.js";
import { countCalls, today } from "./model/calls.js";
import { type BubbleState, countBubbles } from "./outbox/bubbles.js";
import { openTasks } from "./phases/tasks.js";
import type { Settings } from "./settings.js";
import type { Session } from "./store/store.js";
import { failedTurns } from "./turn/turns.js";
import { countWaiting, type Obstacle } from "./work/rows.js";

export interface ConnectorSummary extends Pick<ConnectorRow, "id" | "account" | "problem" | "fix" | "badInputs"> {
  state: ConnectorRow["state"] | "stopped";
}

/** What the store says of the persona. It holds no message text. */
export interface Status {
  messages: { accepted: number; pending: number };
  outbox: Record<BubbleState, number>;
  turns: { failed: number };
  sleep: { asleep: boolean; wakeCondition: WakeCondition | null; wakeAt: number | null };
  muted: boolean;
  friendRequests: Record<RequestState, number>;
  groupInvitations: Record<RequestState, number>;
  /** Open tasks, and turns of personal time that are left. */
  work: { tasks: number; personalTurns: number };
  consolidation: { running: number; paused: number };
  attention: (Attention & { until: number }) | null;
  /** `today` counts an estimate for each call without usage. */
  usage: { calls: number; unobserved: number; today: Spend };
  /** Conversations that something other than time holds up. */
  waiting: Partial<Record<Obstacle, number>>;
  connectors: ConnectorSummary[];
  alerts: Alert[];
  gaps: GapRow[];
}

export async function readStatus(session: Session, now: number, settings: Settings): Promise<Status> {
  const { tokens, cost } = (await spentOn(session, today({ now, settings }), null)).day;
  const life = await getLife(session);
  const paused = (await listRuns(session)).map(({ state }) => state === "paused");
  const attention = attentionOf(life, now);
  return {
    sleep: {
      asleep: life.sleptAt !== null,
      wakeCondition: life.wakeCondition,
      wakeAt: life.wakeCondition === "at_time" ? life.wakeAt : null,
    },
    consolidation: { running: paused.filter((it) => !it).length, paused: paused.filter(Boolean).length },
    friendRequests: await countRequests(session, "friend"),
    groupInvitations: await countRequests(session, "group"),
    work: { tasks: (await openTasks(session)).length, personalTurns: life.personalLeft },
    muted: life.muted === 1,
    attention: attention && { ...attention, until: life.attentionUntil },
    messages: await countMessages(session),
    outbox: await countBubbles(session),
    turns: { failed: (await failedTurns(session)).length },
    usage: { ...(await countCalls(session)), today: { tokens, cost: Math.round(cost * 1e6) / 1e6 } },
    waiting: await countWaiting(session),
    connectors: (await listConnectors(session)).map((row) => summaryOf(row, row.leaseUntil > now)),
    alerts: (await standingAlerts(session, now)).map(({ cause, problem, fix }) => ({ cause, problem, fix })),
    gaps: await latestGaps(session),
  };
}

export function summaryOf(
  { id, account, state, problem, fix, badInputs }: ConnectorSummary,
  isRunning: boolean,
): ConnectorSummary {
  return isRunning
    ? { id, account, state, problem, fix, badInputs }
    : { id, account, state: "stopped", problem: null, fix: null, badInputs };
}
