import { readFault, type WithFault } from "../base/text.js";
import { type ConnectorRow, type GapRow, latestGaps, listConnectors } from "../chat/connectors.js";
import { type Attention, attentionOf, getLife, type WakeCondition } from "../chat/life.js";
import { countMessages } from "../chat/messages.js";
import { failedTurns } from "../chat/turns.js";
import type { FeatureStatus } from "../hooks/feature.js";
import { type Spend, spentOn } from "../model/budget.js";
import { countCalls, today } from "../model/calls.js";
import type { BubbleState } from "../ports/connector.js";
import type { Alert } from "../ports/log.js";
import type { Settings } from "../ports/settings.js";
import { activeAlerts } from "../store/alerts.js";
import type { Session } from "../store/store.js";
import type { Tx } from "../store/transaction.js";
import { countWaiting, type WaitReason } from "../store/work.js";
import { countByState } from "./outbox.js";
import { type LateConversation, lateConversations } from "./owed.js";

export interface ConnectorSummary
  extends WithFault<Pick<ConnectorRow, "id" | "account" | "problem" | "fix" | "badInputs">> {
  state: ConnectorRow["state"] | "stopped";
}

/** How the persona is just now. It is cheap enough to poll, however much the store holds. */
export interface Present {
  sleep: { asleep: boolean; wakeCondition: WakeCondition | null; wakeAt: number | null };
  muted: boolean;
  attention: (Attention & { until: number }) | null;
  consolidation: { running: number; paused: number; droppedEntries: number };
  outbox: Record<BubbleState, number>;
  connectors: ConnectorSummary[];
  /** What counts against today's caps, with an estimate for each call without usage. */
  spent: Spend;
}

/** What the store says of the persona. It holds no message text. */
export interface Status extends Omit<Present, "spent">, FeatureStatus {
  messages: { accepted: number; pending: number };
  turns: { failed: number };
  usage: { calls: number; unobserved: number; today: Spend };
  /** Conversations that something other than time holds up. */
  waiting: Partial<Record<WaitReason, number>>;
  alerts: Alert[];
  gaps: GapRow[];
  /** The latest 20 conversations whose messages came too late to be answered. */
  late: LateConversation[];
}

export async function readPresent(session: Session, now: number, settings: Settings): Promise<Present> {
  const { tokens, cost } = (await spentOn(session, await today({ db: session.db, now, settings }), null)).day;
  const life = await getLife(session);
  const runs = await session.db.selectFrom("runs").select("state").execute();
  const paused = runs.filter(({ state }) => state === "paused").length;
  const attention = attentionOf(life, now);
  return {
    sleep: {
      asleep: life.sleptAt !== null,
      wakeCondition: life.wakeCondition,
      wakeAt: life.wakeCondition === "at_time" ? life.wakeAt : null,
    },
    muted: life.muted === 1,
    attention: attention && { ...attention, until: life.attentionUntil },
    consolidation: { running: runs.length - paused, paused, droppedEntries: life.droppedEntries },
    outbox: await countByState(session),
    connectors: (await listConnectors(session)).map((row) => summaryOf(readFault(row), row.leaseUntil > now)),
    spent: { tokens, cost: Math.round(cost * 1e6) / 1e6 },
  };
}

/** Counts every message and call, so it is for a command and not for polling. */
export async function readStatus(session: Pick<Tx, "db" | "now" | "settings" | "features">): Promise<Status> {
  const { now, settings, features } = session;
  const added = {} as FeatureStatus;
  for (const { status } of features) Object.assign(added, await status?.(session));
  const { spent, ...present } = await readPresent(session, now, settings);
  return {
    ...present,
    ...added,
    messages: await countMessages(session),
    turns: { failed: (await failedTurns(session)).length },
    usage: { ...(await countCalls(session)), today: spent },
    waiting: await countWaiting(session),
    alerts: (await activeAlerts(session, now)).map(({ cause, problem, fix }) => ({ cause, problem, fix })),
    gaps: await latestGaps(session),
    late: (await lateConversations(session, now, 0, 20)).map(({ title: _, ...row }) => row),
  };
}

/** A connector that has never run has no row, and is stopped. */
export function connectorNamed(id: string, stored: readonly ConnectorSummary[]): ConnectorSummary {
  const neverRun = { id, account: null, state: "stopped", problem: null, fix: null, badInputs: 0 } as const;
  return stored.find((each) => each.id === id) ?? neverRun;
}

export function summaryOf(
  { id, account, state, problem, fix, badInputs }: ConnectorSummary,
  isRunning: boolean,
): ConnectorSummary {
  return isRunning
    ? { id, account, state, problem, fix, badInputs }
    : { id, account, state: "stopped", problem: null, fix: null, badInputs };
}
