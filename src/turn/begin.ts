import { MINUTE } from "../clock.js";
import { type Conversation, getConversation, updateConversation } from "../inbox/conversations.js";
import { type Attempts, withFailure } from "../model/attempts.js";
import { type Call, checkCaps, type OpenCall, openCall } from "../model/calls.js";
import type { Endpoint, Failure, TurnKind } from "../model/port.js";
import type { Tx } from "../store/transaction.js";
import { claim, finish, type Next } from "../work/rows.js";
import { compose, type Prompt, type Scene } from "./compose.js";
import { type Admission, admit } from "./gate.js";
import { needsCleanSlate } from "./moderation.js";
import { charge } from "./person-cap.js";
import { readScene } from "./scene.js";
import { insertTurn, type Turn, updateTurn } from "./turns.js";

/** A turn whose call is stored and may now go out. */
export interface Begun {
  id: number;
  conversation: string;
  kind: TurnKind;
  begunAt: number;
  attempts: Attempts;
  call: OpenCall;
  prompt: Prompt;
  undelivered: Scene["undelivered"];
}

/** Calls in flight give back most of what they reserved, so a cap can lift well before midnight. */
const CAP_RECHECK_MS = MINUTE;

export const NO_ROOM: Failure = {
  kind: "bad_request",
  problem: "The character leaves no room for messages in the prompt.",
  fix: "Shorten persona.instructions, or raise model.maxInputTokens.",
};

/** Takes the conversation's lease and prepares one call. Without one to make, it gives the lease back. */
export async function beginTurn(tx: Tx, key: string, route: readonly Endpoint[]): Promise<Begun | null> {
  if (!(await claim(tx, "decide", key))) return null;
  const conversation = await getConversation(tx, key);
  const admission = await admit(tx, conversation, route);
  const step = "at" in admission ? admission : await prepare(tx, conversation, admission);
  if (!("at" in step)) return step;
  await finish(tx, "decide", key, step);
  return null;
}

async function prepare(tx: Tx, conversation: Conversation, admission: Admission): Promise<Begun | Next> {
  const { turn, endpoint, attempts, speakers, self } = admission;
  const isOwners = conversation.kind === "private" && speakers.every((speaker) => tx.settings.owners.includes(speaker));
  const kind = isOwners ? "owner" : "visitor";
  const scene = await readScene(tx, conversation, self, speakers);
  const prompt = compose(scene, tx.settings, endpoint.maxInputTokens);
  if (!prompt) {
    const id = await saveTurn(
      tx,
      conversation,
      turn,
      kind,
      "waiting",
      withFailure(attempts, endpoint, NO_ROOM, tx.now, 0),
    );
    await updateTurn(tx, id, { problem: NO_ROOM.problem, fix: NO_ROOM.fix });
    await updateConversation(tx, conversation, { turn: id });
    return { at: tx.now };
  }

  const standing = isOwners ? "owner" : "addressed";
  const call: Call = {
    purpose: "control",
    conversation: conversation.id,
    endpoint,
    standing,
    inputTokens: prompt.tokens,
  };
  if (await checkCaps(tx, call)) return { at: tx.now + CAP_RECHECK_MS, waitingFor: "cap" };

  const id = await saveTurn(tx, conversation, turn, kind, "calling", attempts);
  for (const speaker of new Set(prompt.page.map(({ said }) => said.speaker))) await charge(tx, speaker, id);
  await updateConversation(tx, conversation, {
    turn: id,
    burstStartedAt: null,
    ...historyStart(conversation, scene, prompt),
  });
  const { undelivered } = scene;
  return {
    id,
    conversation: conversation.id,
    kind,
    begunAt: tx.now,
    attempts,
    prompt,
    undelivered,
    call: await openCall(tx, call, id),
  };
}

async function saveTurn(
  tx: Tx,
  conversation: Conversation,
  turn: Turn | undefined,
  kind: TurnKind,
  state: Turn["state"],
  attempts: Attempts,
): Promise<number> {
  const fields = { kind, state, through: conversation.lastAddressed, attempts: JSON.stringify(attempts) };
  if (!turn) return insertTurn(tx, { ...fields, conversation: conversation.id, startedAt: tx.now });
  await updateTurn(tx, turn.id, fields);
  return turn.id;
}

/** Remembers a trim, so that the next prompts begin where this one does. */
function historyStart(conversation: Conversation, scene: Scene, { history }: Prompt): Partial<Conversation> {
  if (needsCleanSlate(conversation)) return { historyFromAt: scene.now, historyFromId: 0 };
  const first = history[0]?.said;
  return first && history.length < scene.history.length ? { historyFromAt: first.at, historyFromId: first.id } : {};
}
