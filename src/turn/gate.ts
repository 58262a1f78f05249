import { raise } from "../alerts/alerts.js";
import { findConnector, isOnline } from "../connector/connectors.js";
import { type Conversation, hears, updateConversation } from "../inbox/conversations.js";
import { dismissPending, pendingSpeakers } from "../inbox/messages.js";
import type { SpeakerId } from "../inbox/segment.js";
import { settledAt } from "../inbox/settling.js";
import { type Attempts, chooseEndpoint, NO_ATTEMPTS } from "../model/attempts.js";
import { listPauses } from "../model/pauses.js";
import type { Endpoint } from "../model/port.js";
import type { Tx } from "../store/transaction.js";
import type { Next } from "../work/rows.js";
import { cappedUntil } from "./person-cap.js";
import { closeTurn, currentTurn, failTurn, type Turn, updateTurn } from "./turns.js";

/** Leave to make one call. */
export interface Admission {
  /** The turn that it continues, if any. */
  turn: Turn | undefined;
  endpoint: Endpoint;
  attempts: Attempts;
  /** Whose pending messages it may show, longest waiting first. */
  speakers: SpeakerId[];
  self: SpeakerId | null;
}

const MAX_SPEAKERS = 20;

const NO_MODEL = {
  cause: "model:none",
  problem: "No model is set, so messages are stored but not answered.",
  fix: "Fill in model.apiKey in config.yaml, and restart.",
};

const CUT_OFF = {
  problem: "The bridge stopped during this turn's call, four times over.",
  fix: 'Look in the log for why it keeps stopping, then run "turns retry".',
};

/** Decides whether a conversation may call the model now, and if not, when to look again. */
export async function admit(tx: Tx, conversation: Conversation, route: readonly Endpoint[]): Promise<Admission | Next> {
  const { now, settings } = tx;
  const waiting = await waitingSpeakers(tx, conversation);
  let turn = await currentTurn(tx, conversation);
  if (turn?.state === "calling") turn = await noteCutOff(tx, turn);
  if (turn && (waiting.length === 0 || (turn.state === "failed" && conversation.lastAddressed > turn.through))) {
    await closeTurn(tx, conversation, turn);
    turn = undefined;
  }
  if (waiting.length === 0) await updateConversation(tx, conversation, { burstStartedAt: null });
  if (waiting.length === 0 || turn?.state === "failed") return { at: null };

  if (route.length === 0) {
    await raise(tx, NO_MODEL);
    return { at: null, waitingFor: "model" };
  }
  const circumstances = { now, paidRetries: settings.paidRetries, pauses: await listPauses(tx) };
  const choice = chooseEndpoint(route, turn ? JSON.parse(turn.attempts) : NO_ATTEMPTS, circumstances);
  if (choice.kind === "wait") return choice.next;
  if (choice.kind === "give_up") {
    if (turn) await failTurn(tx, turn, { problem: turn.problem ?? "", fix: turn.fix ?? "" });
    return { at: now }; // a message that came during the call is owed a turn of its own
  }

  const connector = await findConnector(tx, conversation.connector);
  if (!isOnline(connector, now)) return { at: null, waitingFor: "offline" };
  if (conversation.silencedUntil > now) return { at: conversation.silencedUntil, waitingFor: "silenced" };
  if (settledAt(conversation, settings) > now) return { at: settledAt(conversation, settings) };

  const speakers: SpeakerId[] = [];
  let freeAt = Number.POSITIVE_INFINITY;
  for (const speaker of waiting) {
    const until = await cappedUntil(tx, speaker, conversation.turn);
    if (until > now) freeAt = Math.min(freeAt, until);
    else if (speakers.push(speaker) === MAX_SPEAKERS) break;
  }
  if (speakers.length === 0) return { at: freeAt, waitingFor: "cap" };
  return { turn, endpoint: choice.endpoint, attempts: choice.attempts, speakers, self: connector.account };
}

/** What is pending from a group or a speaker that the operator has since shut out is owed nothing. */
async function waitingSpeakers(tx: Tx, conversation: Conversation): Promise<SpeakerId[]> {
  const isHeard = hears(tx.settings, conversation.connector, conversation);
  const rows = await pendingSpeakers(tx, { conversation: conversation.id });
  const waiting: SpeakerId[] = [];
  for (const { speaker } of rows.sort((a, b) => a.first - b.first)) {
    if (isHeard && !tx.settings.blocked.includes(speaker)) waiting.push(speaker);
    else await dismissPending(tx, { conversation: conversation.id, speaker });
  }
  return waiting;
}

/** We hold the lease, so whoever made this call will never commit its answer. */
async function noteCutOff(tx: Tx, turn: Turn): Promise<Turn> {
  const before: Attempts = JSON.parse(turn.attempts);
  const changes = {
    ...CUT_OFF,
    state: "waiting",
    attempts: JSON.stringify({ ...before, cutOffs: before.cutOffs + 1 }),
  } as const;
  await updateTurn(tx, turn.id, changes);
  return { ...turn, ...changes };
}
