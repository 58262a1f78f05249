import { z } from "zod";
import type { SendOutcome } from "../../src/connector/port.js";
import { digits } from "./fields.js";
import { causeOf, type Reply } from "./http.js";
import type { PauseKind } from "./pauses.js";
import type { Answer } from "./surface.js";

/** Reasons are our own words, as the platform's may quote the message. */
type Row = readonly [codes: readonly number[], kind: Exclude<SendOutcome["kind"], "sent">, reason: string];

const ANY_SURFACE: Row[] = [
  [[-101, -111], "not_sent", "Bilibili did not accept the login"],
  [[-102], "not_sent", "the account is suspended"],
  [[-352], "not_sent", "Bilibili's risk check failed"],
  [[-412], "not_sent", "Bilibili has blocked this address"],
  [[-509, -799], "not_sent", "requests were too frequent"],
  [[-400], "refused", "the request was rejected as malformed"],
  [[-3, -500, -503, -504, -8888], "unknown", "Bilibili failed while answering"],
];

const PRIVATE: Row[] = [
  [[21020], "not_sent", "messages were sent too fast"],
  [[21046], "not_sent", "the quota of messages is spent"],
  [[21028], "not_sent", "private messages are under maintenance"],
  [[21007], "refused", "the message is too long"],
  [[21015], "refused", "the account needs a phone number"],
  [[21026], "refused", "the account cannot write to itself"],
  [[21035, 21037], "refused", "this kind of message is not allowed"],
  [[21047], "refused", "the recipient must answer or follow first"],
  [[25003], "refused", "the recipient's privacy settings forbid it"],
  [[25005], "refused", "the account has blocked the recipient"],
];

const COMMENT: Row[] = [
  [[12015], "not_sent", "Bilibili wants a captcha"],
  [[12002, 12052], "refused", "the comment area is closed"],
  [[12003], "refused", "replies are barred there"],
  [[12006, 12022, -404], "refused", "what it answers is gone"],
  [[12009], "refused", "that kind of area takes no comments"],
  [[12016], "refused", "Bilibili's filter refused the words"],
  [[12025], "refused", "the comment is too long"],
  [[12035], "refused", "the area's owner has blocked the account"],
  [[12045], "refused", "the area is for paying viewers"],
  [[12064], "refused", "a lone punctuation mark is not allowed"],
  [[12051], "unknown", "it was refused as a duplicate, so an earlier try may have landed"],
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
  if (reply.kind === "lost") return { kind: "unknown", reason: `no answer came (${reply.cause})` };
  if (reply.kind === "withheld") return { kind: "not_sent", reason: reply.cause };
  if (reply.kind !== "answered") return { kind: "not_sent", reason: `Bilibili could not be reached (${reply.cause})` };
  const { status, answer } = reply;
  if (!answer || status >= 500) return provesNothing(causeOf(reply));
  const sorted = find(ANY_SURFACE, answer);
  if (sorted) return sorted;
  if (status !== 200) return provesNothing(causeOf(reply));
  return voucher.strict().safeParse(answer.data).success ? provesNothing("a risk check") : answer;
}

export function judgePrivate(answer: Answer | SendOutcome): SendOutcome {
  if ("kind" in answer) return answer;
  const platformId = answer.code === 0 && privateReceipt.safeParse(answer.data).data?.msg_key;
  return platformId ? { kind: "sent", platformId } : (find(PRIVATE, answer) ?? provesNothing(`code ${answer.code}`));
}

export function judgeComment(answer: Answer | SendOutcome): SendOutcome {
  if ("kind" in answer) return answer;
  const platformId = answer.code === 0 && commentReceipt.safeParse(answer.data).data?.rpid;
  return platformId ? commentSent(platformId) : (find(COMMENT, answer) ?? provesNothing(`code ${answer.code}`));
}

export function commentSent(platformId: string): SendOutcome {
  return { kind: "sent", platformId, caveat: "its visibility is unknown, as Bilibili hides some comments silently" };
}

function find(table: Row[], { code }: Answer): SendOutcome | undefined {
  const row = table.find(([codes]) => codes.includes(code));
  return row && { kind: row[1], reason: `${row[2]} (code ${code})` };
}

function provesNothing(cause: string): SendOutcome {
  return { kind: "unknown", reason: `the answer proves nothing (${cause})` };
}
