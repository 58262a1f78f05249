import type { z } from "zod";
import { MINUTE } from "../clock.js";
import { fieldsOf, isAskedBy } from "../hooks/feature.js";
import { type Conversation, getConversation, isChat, updateConversation } from "../inbox/conversations.js";
import { pendingFrom } from "../inbox/messages.js";
import { getUp } from "../life/sleep.js";
import { audienceOf } from "../memory/audience.js";
import { type Meaning, openEmbedding } from "../memory/embeddings.js";
import { textOfMessage } from "../memory/lexical.js";
import { Shelf } from "../memory/shelf.js";
import { withFailure } from "../model/attempts.js";
import { type Call, checkCaps, type OpenCall, openCall } from "../model/calls.js";
import type { Embedder, Failure, Model, PromptMessage } from "../model/port.js";
import { supersede } from "../outbox/cancel.js";
import { agendaOf, isTimer, unhold, updateAgenda, without } from "../plans/agenda.js";
import type { Tx } from "../store/transaction.js";
import { defineTexts, storeFault, t } from "../text.js";
import { type Errand, MAX_ROUNDS, runTools } from "../tools/rounds.js";
import type { Tool } from "../tools/tool.js";
import { claim, finish, type Next, renew } from "../work/rows.js";
import { namesIn } from "./clean.js";
import { callSchema, type Decision, wordsSchema } from "./decision.js";
import { type Admission, admit } from "./gate.js";
import { noteLiveCall } from "./live-cap.js";
import type { Occasion } from "./occasion.js";
import { charge } from "./person-cap.js";
import { keepPrompt } from "./prompts.js";
import { type Staged, type Staging, stage, turnKindOf } from "./stage.js";
import { cuesOf, insertTurn, shownOf, type Turn, updateTurn } from "./turns.js";
import type { Task } from "./wording.js";

const TEXTS = defineTexts("turn", {
  noRoom: t("人设太长，提示词里放不下消息了。", "The character leaves no room for messages in the prompt."),
  noRoomFix: t(
    "请缩短 persona.instructions，或调高 model.maxInputTokens。",
    "Shorten persona.instructions, or raise model.maxInputTokens.",
  ),
});

/** A turn whose call is stored and may now go out. */
export interface Begun {
  turn: Turn;
  call: OpenCall & Pick<Admission, "purpose">;
  messages: PromptMessage[];
  /** What the persona is called here. */
  names: string[];
  schema: z.ZodType<Decision>;
}

/** Calls in flight give back most of what they reserved, so a cap can lift well before midnight. */
const CAP_RECHECK_MS = MINUTE;

export const NO_ROOM: Failure = { kind: "bad_request", problem: TEXTS.noRoom, fix: TEXTS.noRoomFix };

/** Takes the conversation's lease and prepares one call. Without one to make, it gives the lease back. `meaning` is undefined until a lookup has been tried. */
export async function beginTurn(
  tx: Tx,
  key: string,
  model: Model,
  tools: readonly Tool[],
  meaning: Meaning | null | undefined,
): Promise<Begun | Lookup | Errand | null> {
  if (!(await claim(tx, "decide", key))) return null;
  const conversation = await getConversation(tx, key);
  const admission = await admit(tx, conversation, model);
  if (!("at" in admission) && admission.turn && admission.turn.rounds > 0) {
    const errand = await runTools(tx, conversation, admission.turn, tools);
    if (errand) return errand;
    if (!(await renew(tx, "decide", key))) return null;
  }
  const lookup = meaning === undefined && !("at" in admission) && (await lookupFor(tx, conversation, admission, model));
  if (lookup) return lookup;
  const step =
    "at" in admission
      ? admission
      : await prepare(tx, conversation, admission, { task: taskOf(admission, model), meaning: meaning ?? null, tools });
  if (!("at" in step)) return step;
  // People must not go unanswered because the self turn of waking failed, or cannot be had.
  const isUnderWay = step.at === tx.now || step.waitingFor === "retry" || step.waitingFor === "host";
  if (!isChat(conversation) && !isUnderWay) await getUp(tx);
  await finish(tx, "decide", key, step);
  return null;
}

/** An embedding that is worth getting before the turn begins. */
export interface Lookup {
  embedder: Embedder;
  call: OpenCall;
  text: string;
}

async function lookupFor(
  tx: Tx,
  conversation: Conversation,
  { speakers }: Admission,
  model: Model,
): Promise<Lookup | null> {
  const embedder = model.embedder?.();
  if (!embedder || !speakers[0] || (await Shelf.open(tx, await audienceOf(tx, conversation))).facets.length === 0)
    return null;
  const pending = await pendingFrom(tx, { conversation: conversation.id, speaker: speakers[0] });
  const text = pending
    .filter(({ withheld }) => !withheld)
    .map(textOfMessage)
    .join("\n")
    .trim();
  const call = text && (await openEmbedding(tx, embedder, [text]));
  return call ? { embedder, call, text } : null;
}

/** Where a second model writes the words, the first is asked only to choose. */
function taskOf({ purpose, turn }: Admission, model: Model): Task {
  if (purpose === "reply") return "write";
  if (turn && turn.rounds >= MAX_ROUNDS) return "decide";
  return model.route("reply")[0]?.id === model.route("control")[0]?.id ? "decide" : "choose";
}

async function prepare(
  tx: Tx,
  conversation: Conversation,
  admission: Admission,
  staging: Omit<Staging, "maxTokens">,
): Promise<Begun | Next> {
  const { endpoint, attempts, purpose, speakers, life } = admission;
  if (speakers.length > 0 && tx.settings.pacing) await supersede(tx, conversation, speakers);
  const staged = await stage(tx, conversation, life, admission, { ...staging, maxTokens: endpoint.maxInputTokens });
  if (!staged) {
    const tried = JSON.stringify(withFailure(attempts, endpoint, NO_ROOM, tx.now, 0));
    await openTurn(tx, conversation, admission, null, { state: "waiting", attempts: tried, ...storeFault(NO_ROOM) });
    return { at: tx.now };
  }

  const standing =
    speakers.length === 0 && !isAskedBy(tx, "owner", admission.cues)
      ? "unprompted"
      : turnKindOf(tx, conversation, admission) === "owner"
        ? "owner"
        : "addressed";
  const shown = [...new Set(staged.shown.page.map(({ speaker }) => speaker))];
  const payers = { conversation: conversation.id, speakers: conversation.kind === "private" ? [] : shown };
  const call: Call = { ...payers, purpose, endpoint, standing, inputTokens: staged.prompt.tokens };
  if (await checkCaps(tx, call)) return { at: tx.now + CAP_RECHECK_MS, waitingFor: "cap" };

  const turn = await openTurn(tx, conversation, admission, staged, {
    state: "calling",
    attempts: JSON.stringify(attempts),
  });
  await noteLiveCall(tx, conversation);
  const pokers = admission.cues.flatMap((cue) => (cue.kind === "poke" ? cue.speaker : []));
  for (const speaker of new Set([...shown, ...pokers])) await charge(tx, speaker, turn.id);
  const opened = await openCall(tx, call, turn.id);
  const {
    prompt,
    shown: { history, recalled = [] },
  } = staged;
  const quoted = [...prompt.history, ...prompt.page].flatMap(({ said }) => said.quoted?.id ?? []);
  await keepPrompt(tx, opened.id, prompt.messages, [...history, ...quoted, ...recalled]);
  const schema = turn.decision ? wordsSchema(JSON.parse(turn.decision)) : schemaFor(tx, turn);
  return {
    turn,
    schema,
    messages: staged.prompt.messages,
    names: namesIn(tx, conversation),
    call: { ...opened, purpose },
  };
}

/** Stores a turn, new or continued. Its cues leave the agenda in the same transaction, which is why a timer fires once. */
export async function openTurn(
  tx: Tx,
  conversation: Conversation,
  { turn: earlier, cues, speakers }: Occasion,
  staged: Staged | null,
  fields: Pick<Turn, "state" | "attempts"> & Partial<Pick<Turn, "problem" | "fix">>,
): Promise<Turn> {
  const changes = {
    ...fields,
    kind: turnKindOf(tx, conversation, { speakers, cues }),
    through: conversation.lastAddressed,
    cues: JSON.stringify(cues),
    shown: staged && JSON.stringify(staged.shown),
  };
  const fresh = { ...changes, conversation: conversation.id, startedAt: tx.now };
  const turn = earlier ? { ...earlier, ...changes } : await insertTurn(tx, fresh);
  if (earlier) await updateTurn(tx, turn.id, changes);

  const agenda = agendaOf(conversation);
  const taken = cues.filter((cue) => agenda.cues?.some(({ kind, at }) => kind === cue.kind && at === cue.at));
  await updateAgenda(tx, conversation, { cues: without(agenda.cues, taken), wait: undefined });
  await unhold(tx, conversation, speakers);
  const isNewTimer = cues.some(isTimer) && !(earlier && cuesOf(earlier).some(isTimer));
  const timers = conversation.timers + Number(isNewTimer);
  await updateConversation(tx, conversation, {
    turn: turn.id,
    burstStartedAt: null,
    chatter: 0,
    timers,
    ...staged?.historyStart,
  });
  return turn;
}

/** What the next answer of a turn must amount to. */
export function schemaFor(tx: Tx, turn: Turn): z.ZodType<Decision> {
  const { page, offersTools = false } = shownOf(turn);
  return callSchema(Object.keys(fieldsOf(tx)), {
    hasPending: page.length > 0,
    offersTools,
    isLast: turn.rounds >= MAX_ROUNDS,
    carried: JSON.parse(turn.carried ?? "null"),
  });
}
