import { FOREVER } from "../clock.js";
import { type Conversation, findConversation, isChat } from "../inbox/conversations.js";
import type { SpeakerId } from "../inbox/segment.js";
import { type Attention, setAttention } from "../life/attention.js";
import { getLife } from "../life/life.js";
import { barredUntil } from "../life/proactive.js";
import { fallAsleep, getUp, slotAt, wake } from "../life/sleep.js";
import { addWish } from "../life/wish.js";
import { hasSpoken } from "../people/names.js";
import type { Tx } from "../store/transaction.js";
import { addCue, agendaOf, type Cue, cueOf, type Refused, updateAgenda, without } from "./agenda.js";
import type { Plans } from "./read.js";

/** Carries out a decision's plans, and notes for the next turn what was refused. `speakers` are those that it answered. */
export async function applyPlans(
  tx: Tx,
  conversation: Conversation,
  plans: Plans,
  speakers: SpeakerId[],
): Promise<Refused[]> {
  const refused = [...plans.refused];
  if (plans.wish) await addWish(tx, plans.wish, conversation, speakers);
  if (plans.sleep) await fallAsleep(tx, conversation, plans.sleep);
  const hasWoken = plans.sleep === null && (await wake(tx, { byTimer: false }));
  if (hasWoken && conversation.kind === "self")
    Object.assign(conversation, await findConversation(tx, conversation.id));
  if (plans.attention !== undefined) await attend(tx, plans.attention, refused);

  let slot = conversation.kind === "self" && !hasWoken ? await getUp(tx) : 0;
  for (const id of plans.visits) {
    const target = await findConversation(tx, id);
    if (!target || !isChat(target)) refused.push({ field: "visit", why: "unknown_conversation" });
    else if (id === conversation.id || barredUntil(tx, await getLife(tx), target) === FOREVER)
      refused.push({ field: "visit", why: "not_allowed" });
    else await addCue(tx, target, { kind: "visit", at: slotAt(tx, slot++) });
  }

  const wait = plans.wait && speakers.length > 0 ? { ...plans.wait, speakers } : undefined;
  // With no message to hold, to wait is to look again later.
  const checkAt = plans.checkAt === undefined && !wait ? plans.wait?.until : plans.checkAt;
  const cues = withCheck(agendaOf(conversation).cues, checkAt, plans.note);
  await updateAgenda(tx, conversation, { cues, ...(wait && { wait }), refused: refused.slice(0, 6) });
  return refused;
}

function withCheck(cues: Cue[] | undefined, checkAt: Plans["checkAt"], note: Plans["note"]): Cue[] {
  const standing = cueOf(cues, "check");
  const at = checkAt === undefined ? standing?.at : checkAt;
  const others = without(cues, [{ kind: "check" }]);
  return typeof at === "number"
    ? [...others, { kind: "check", at, note: note === undefined ? (standing?.note ?? null) : note }]
    : others;
}

/** A misspelt conversation would shut everyone out, so it refuses the whole plan. */
async function attend(tx: Tx, attention: Attention | null, refused: Refused[]): Promise<void> {
  for (const id of attention?.observeChannelIds ?? []) {
    if (!(await findConversation(tx, id)))
      return void refused.push({ field: "attention", why: "unknown_conversation" });
  }
  for (const id of attention?.targetPersonIds ?? []) {
    // Self turns are shown this plan, so an id must not be able to carry words.
    if (!/^[\w-]{1,32}:\d{1,20}$/.test(id) && !(await hasSpoken(tx, id)))
      return void refused.push({ field: "attention", why: "malformed" });
  }
  await setAttention(tx, attention);
}
