import type { ChatConversation } from "../inbox/conversations.js";
import { audienceOf } from "../memory/audience.js";
import { correct, recordsNamed } from "../memory/authoring.js";
import { forget } from "../memory/forget.js";
import { MAX_RECORD_LENGTH, type MemoryRecord, recordIdOf } from "../memory/records.js";
import { Shelf } from "../memory/shelf.js";
import { enqueueNotice } from "../outbox/enqueue.js";
import { claimCode, confirmLink, issueCode } from "../people/link-codes.js";
import { unlink } from "../people/people.js";
import type { Tx } from "../store/transaction.js";
import { prefixOf } from "../turn/quoting.js";
import type { Answers } from "./answers.js";

const LISTED = 15;

/** What was learned from or about this person, and nothing that merely may be shown to them. */
async function ownShelf(tx: Tx, conversation: ChatConversation): Promise<Shelf> {
  return Shelf.open(tx, { ...(await audienceOf(tx, conversation)), seesPromoted: false, isOpen: false });
}

export async function listOwn(tx: Tx, conversation: ChatConversation, answers: Answers): Promise<string> {
  const records = await (await ownShelf(tx, conversation)).page(Number.MAX_SAFE_INTEGER, LISTED + 1);
  if (records.length === 0) return answers.remembersNothing;
  const lines = records.slice(0, LISTED).map(({ id, text }) => `r${id} ${prefixOf(text.replace(/\s+/g, " "), 70)}`);
  return [...lines, ...(records.length > LISTED ? ["…"] : []), answers.howToForget].join("\n");
}

export async function forgetOwn(
  tx: Tx,
  conversation: ChatConversation,
  typed: string,
  answers: Answers,
): Promise<string> {
  const argument = typed.normalize("NFKC").toLowerCase();
  if (conversation.speaker && (argument === "all" || argument === "全部")) {
    await forget(tx, { person: conversation.speaker });
    return answers.forgotAll;
  }
  const record = await (await ownShelf(tx, conversation)).record(recordIdOf(argument) ?? 0);
  if (!record) return answers.howToForget;
  await forget(tx, { record: record.id });
  return answers.forgotOne;
}

/** The answer names records by id only, since they may come from other people's chats. */
export async function correctBelief(tx: Tx, argument: string, answers: Answers): Promise<string> {
  const [, which, text] =
    /^(r\d+)\s+(?:[=＝][>＞]\s*)?(.+)$/is.exec(argument) ??
    /^(.+?)[=＝][>＞](.+)$/s.exec(argument.slice(0, 2 * MAX_RECORD_LENGTH)) ??
    [];
  if (!which?.trim() || !text?.trim() || text.length > MAX_RECORD_LENGTH) return answers.howToCorrect;
  const records = await recordsNamed(tx, which.trim());
  if (records.length !== 1) return answers.notOneRecord(records.map(({ id }) => `r${id}`));
  return answers.corrected(`r${(await correct(tx, records[0] as MemoryRecord, text.trim())).id}`);
}

export async function linkStep(
  tx: Tx,
  conversation: ChatConversation,
  step: "link" | "confirm" | "unlink",
  code: string,
  answers: Answers,
): Promise<string> {
  const { speaker } = conversation;
  if (step === "unlink") return speaker && (await unlink(tx, speaker)) ? answers.unlinked : answers.wasNotLinked;
  if (step === "link" && !code) return answers.linkCode(await issueCode(tx, conversation));
  const other = await (step === "link"
    ? claimCode(tx, conversation, code.normalize("NFKC"))
    : confirmLink(tx, conversation));
  if (!other) return answers.noSuchCode;
  await enqueueNotice(tx, other, step === "link" ? answers.confirmLink(speaker ?? "") : answers.linked(speaker ?? ""));
  return step === "link" ? answers.confirmThere : answers.linked(other.speaker ?? "");
}
