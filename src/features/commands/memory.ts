import { prefixOf } from "../../base/quoting.js";
import { inLines, sentences, type Text } from "../../base/text.js";
import { audienceOf } from "../../chat/audience.js";
import type { ChatConversation } from "../../chat/conversations.js";
import { claimCode, confirmLink, issueCode } from "../../chat/link-codes.js";
import { unlink } from "../../chat/people.js";
import { forget } from "../../forget/forget.js";
import { correct, recordsNamed } from "../../memory/authoring.js";
import { MAX_RECORD_LENGTH, type MemoryRecord, recordIdOf } from "../../memory/records.js";
import { VisibleMemory } from "../../memory/visible.js";
import { enqueueNotice } from "../../outbox/enqueue.js";
import type { Tx } from "../../store/transaction.js";
import { ANSWERS } from "./answers.js";

const LISTED = 15;

/** What was learned from or about this person, and nothing that merely may be shown to them. */
async function ownMemory(tx: Tx, conversation: ChatConversation): Promise<VisibleMemory> {
  return VisibleMemory.open(tx, { ...(await audienceOf(tx, conversation)), seesPromoted: false, isOpen: false });
}

export async function listOwn(tx: Tx, conversation: ChatConversation): Promise<Text> {
  const records = await (await ownMemory(tx, conversation)).page(Number.MAX_SAFE_INTEGER, LISTED + 1);
  if (records.length === 0) return ANSWERS.remembersNothing;
  const lines = records.slice(0, LISTED).map(({ id, text }) => `r${id} ${prefixOf(text.replace(/\s+/g, " "), 70)}`);
  return inLines([...lines, ...(records.length > LISTED ? ["…"] : []), ANSWERS.howToForget]);
}

/** It is answered only once all is erased. */
export async function forgetOwn(
  tx: Tx,
  conversation: ChatConversation,
  typed: string,
  isAnswered: boolean,
): Promise<Text | null> {
  const argument = typed.normalize("NFKC").toLowerCase();
  const person = (argument === "all" || argument === "全部") && conversation.speaker;
  const record = !person && (await (await ownMemory(tx, conversation)).record(recordIdOf(argument) ?? 0));
  const target = person ? { person } : record && { record: record.id };
  if (!target) return ANSWERS.howToForget;
  const text = (person ? ANSWERS.forgotAll : ANSWERS.forgotOne)[tx.settings.persona.language];
  await forget(tx, target, { conversation: conversation.id, text: isAnswered ? text : null });
  return null;
}

/** The answer names records by id only, since they may come from other people's chats. */
export async function correctBelief(tx: Tx, _: ChatConversation, argument: string): Promise<Text> {
  const [, which, text] =
    /^(r\d+)\s+(?:[=＝][>＞]\s*)?(.+)$/is.exec(argument) ??
    /^(.+?)[=＝][>＞](.+)$/s.exec(argument.slice(0, 2 * MAX_RECORD_LENGTH)) ??
    [];
  if (!which?.trim() || !text?.trim() || text.length > MAX_RECORD_LENGTH) return ANSWERS.howToCorrect;
  const records = await recordsNamed(tx, which.trim());
  if (records.length !== 1) return ANSWERS.notOneRecord(records.map(({ id }) => `r${id}`));
  const { record, dropped } = await correct(tx, records[0] as MemoryRecord, { text: text.trim() });
  return sentences(
    ANSWERS.corrected(`r${record.id}`),
    record.promoted ? ANSWERS.staysPublic : null,
    dropped.length > 0 ? ANSWERS.detailsDropped : null,
  );
}

export async function linkStep(
  tx: Tx,
  conversation: ChatConversation,
  step: "link" | "confirm" | "unlink",
  code: string,
): Promise<Text> {
  const { speaker } = conversation;
  if (step === "unlink") return speaker && (await unlink(tx, speaker)) ? ANSWERS.unlinked : ANSWERS.wasNotLinked;
  if (step === "link" && !code) return ANSWERS.linkCode(await issueCode(tx, conversation));
  const other = await (step === "link"
    ? claimCode(tx, conversation, code.normalize("NFKC"))
    : confirmLink(tx, conversation));
  if (!other) return ANSWERS.noSuchCode;
  const notice = ANSWERS[step === "link" ? "confirmLink" : "linked"](speaker ?? "");
  await enqueueNotice(tx, other, notice[tx.settings.persona.language]);
  return step === "link" ? ANSWERS.confirmThere : ANSWERS.linked(other.speaker ?? "");
}
