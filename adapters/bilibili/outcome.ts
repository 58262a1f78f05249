import { z } from "zod";
import type { CodedText, Text } from "../../src/base/index.js";
import type { SendOutcome } from "../../src/ports/index.js";
import { dataOf, digits } from "./fields.js";
import { causeOf, type Reply } from "./http.js";
import type { PauseKind } from "./pauses.js";
import { CAUSES, REASONS } from "./reasons.js";
import type { Answer } from "./surface.js";

type Row = readonly [
  codes: readonly number[],
  kind: Exclude<SendOutcome["kind"], "sent">,
  reason: (cause: Text) => CodedText,
];

const ANY_SURFACE: Row[] = [
  [[-101, -111], "not_sent", REASONS.badLogin],
  [[-102], "not_sent", REASONS.suspended],
  [[-352], "not_sent", REASONS.riskCheck],
  [[-412], "not_sent", REASONS.addressBlocked],
  [[-509, -799], "not_sent", REASONS.tooFrequent],
  [[-400], "refused", REASONS.malformed],
  [[-3, -500, -503, -504, -8888], "unknown", REASONS.serverFault],
];

const PRIVATE: Row[] = [
  [[21020], "not_sent", REASONS.messagesTooFast],
  [[21046], "not_sent", REASONS.quotaSpent],
  [[21028], "not_sent", REASONS.maintenance],
  [[21007], "refused", REASONS.messageTooLong],
  [[21015], "refused", REASONS.needsPhone],
  [[21026], "refused", REASONS.toItself],
  [[21035, 21037], "refused", REASONS.kindBarred],
  [[21047], "refused", REASONS.awaitsRecipient],
  [[25003], "refused", REASONS.privacy],
  [[25005], "refused", REASONS.recipientBlocked],
];

const COMMENT: Row[] = [
  [[12015], "not_sent", REASONS.captcha],
  [[12002, 12052], "refused", REASONS.areaClosed],
  [[12003], "refused", REASONS.repliesBarred],
  [[12006, 12022, -404], "refused", REASONS.parentGone],
  [[12009], "refused", REASONS.noComments],
  [[12016], "refused", REASONS.filtered],
  [[12025], "refused", REASONS.commentTooLong],
  [[12035], "refused", REASONS.blockedByOwner],
  [[12045], "refused", REASONS.payingOnly],
  [[12064], "refused", REASONS.lonePunctuation],
  [[12051], "unknown", REASONS.duplicateComment],
];

const PAUSES: [codes: number[], kind: PauseKind][] = [
  [[-412], "blocked"],
  [[-352], "risk"],
  [[-509, -799], "frequent"],
  [[-102, 21015, -108, -110, -113], "restricted"],
  [[12015, -105], "captcha"],
  [[21046], "quota"],
  [[21020, 21028], "busy"],
];

const voucher = z.object({ v_voucher: z.string().min(1) });
const captcha = z.object({ need_captcha: z.literal(true) });
const id = digits.refine((text) => BigInt(text) > 0n);
const privateReceipt = z.object({ msg_key: id });
const commentReceipt = z.object({ rpid: id });

/** The pause that a reply calls for. */
export function pauseFor(reply: Reply): PauseKind | undefined {
  if (reply.kind !== "answered") return undefined;
  const { status, answer } = reply;
  if (status === 412) return "blocked";
  if (status === 429) return "frequent";
  if (!answer) return undefined;
  if (voucher.safeParse(answer.data).success) return "risk";
  if (captcha.safeParse(answer.data).success) return "captcha";
  return PAUSES.find(([codes]) => codes.includes(answer.code))?.[1];
}

/** Sorts what means the same on every surface, and leaves any other answer to its surface. */
export function judgeWrite(reply: Reply): Answer | SendOutcome {
  if (reply.kind === "lost") return { kind: "unknown", reason: REASONS.noAnswer(reply.cause) };
  if (reply.kind === "withheld") return { kind: "not_sent", reason: reply.cause };
  if (reply.kind !== "answered") return { kind: "not_sent", reason: REASONS.unreachable(reply.cause) };
  const { status, answer } = reply;
  if (!answer || status >= 500) return provesNothing(causeOf(reply));
  const sorted = find(ANY_SURFACE, answer);
  if (sorted) return sorted;
  if (status !== 200) return provesNothing(causeOf(reply));
  return voucher.strict().safeParse(answer.data).success ? provesNothing(CAUSES.riskCheck) : answer;
}

export function judgePrivate(answer: Answer | SendOutcome): SendOutcome {
  if ("kind" in answer) return answer;
  const platformId = dataOf(answer, privateReceipt)?.msg_key;
  return platformId ? { kind: "sent", platformId } : (find(PRIVATE, answer) ?? provesNothing(CAUSES.code(answer.code)));
}

export function judgeComment(answer: Answer | SendOutcome): SendOutcome {
  if ("kind" in answer) return answer;
  const platformId = dataOf(answer, commentReceipt)?.rpid;
  return platformId ? commentSent(platformId) : (find(COMMENT, answer) ?? provesNothing(CAUSES.code(answer.code)));
}

export function commentSent(platformId: string): SendOutcome {
  return { kind: "sent", platformId, caveat: REASONS.mayBeHidden() };
}

function find(table: Row[], { code }: Answer): SendOutcome | undefined {
  const row = table.find(([codes]) => codes.includes(code));
  return row && { kind: row[1], reason: row[2](CAUSES.code(code)) };
}

function provesNothing(cause: Text): SendOutcome {
  return { kind: "unknown", reason: REASONS.provesNothing(cause) };
}
