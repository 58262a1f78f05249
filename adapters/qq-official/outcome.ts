import { z } from "zod";
import type { SendOutcome } from "../../src/connector/port.js";
import { refusesAddress, refusesToken } from "./api.js";
import { maybe, opaqueId } from "./fields.js";
import { type Answer, detailsOf } from "./http.js";
import { ADDRESS_NOT_ALLOWED } from "./problems.js";

/** What a refusal shows about the bot's standing in that chat. */
export type Bar = "no_active" | "muted" | "shut_out";

export interface Verdict {
  outcome: SendOutcome;
  bar?: Bar;
  /** What a quote of the sent message will call it. */
  index?: string;
  /** The review that will settle it. */
  auditId?: string;
}

const UNDER_REVIEW = [304023, 304024];

const CODES: [codes: number[], kind: "not_sent" | "refused" | "unknown", reason: string, bar?: Bar][] = [
  // QQ advises a retry for these, but does not say that nothing was posted.
  [[50055001, 50055002, 40054018], "unknown", "QQ failed while sending"],
  [[22009, 40034100], "not_sent", "QQ is limiting sends"],
  [[40034004, 304080], "not_sent", "QQ could not prepare the message"],
  [[304103, 40034005], "refused", "the time to reply has run out"],
  [[40034128], "refused", "the time or the number of replies has run out"],
  [[40034024, 40034025, 40034026, 40034027], "refused", "QQ does not know the message that it replies to"],
  [[40054005], "refused", "QQ already has a reply to that message with its number"],
  [[40034006], "refused", "QQ's content rules refused it"],
  [[40054010, 304003, 40034028], "refused", "QQ took part of it for a link"],
  [[40054007], "refused", "it is too long for QQ"],
  [[22006, 304061, 340069], "refused", "QQ found it malformed"],
  [[40034105, 40034102], "refused", "the bot may only reply there", "no_active"],
  [[40054002], "refused", "the bot is muted there", "muted"],
  [[40054016], "refused", "QQ takes the bot for offline", "muted"],
  [[40034101, 40054003], "refused", "the bot is not in the group", "shut_out"],
  [[40054004], "refused", "the person has not added the bot", "shut_out"],
  [[40054013], "refused", "the person refuses the bot's messages", "shut_out"],
];

const audit = maybe(z.object({ audit_id: opaqueId }));
const receipt = z
  .object({
    id: maybe(opaqueId),
    ext_info: maybe(z.object({ ref_idx: opaqueId })),
    audit_id: maybe(opaqueId),
    message_audit: audit,
    data: maybe(z.object({ message_audit: audit })),
  })
  .catch({});

/** Only what is listed here is proof. */
export function judgeSend(answer: Answer): Verdict {
  const because = (kind: "not_sent" | "refused" | "unknown", reason: string): Verdict => ({
    outcome: { kind, reason: `${reason} (${detailsOf(answer)})` },
  });
  if (answer.kind !== "response") {
    return answer.kind === "unwritten"
      ? because("not_sent", "QQ could not be reached")
      : because("unknown", "QQ's answer never came");
  }
  const { status, codes } = answer;
  const has = (listed: number[]): boolean => codes.some((code) => listed.includes(code));
  if (status >= 500) return because("unknown", "QQ failed while sending");

  const { id, ext_info, audit_id, message_audit, data } = receipt.parse(answer.body);
  const auditId = audit_id ?? (message_audit ?? data?.message_audit)?.audit_id;
  if (auditId || has(UNDER_REVIEW)) return { ...because("unknown", "QQ is reviewing it"), auditId };
  if (id && codes.length === 0 && status >= 200 && status < 300)
    return { outcome: { kind: "sent", platformId: id }, index: ext_info?.ref_idx };

  const listed = CODES.find(([codes]) => has(codes));
  if (listed) return { ...because(listed[1], listed[2]), bar: listed[3] };
  if (refusesAddress(answer)) return because("not_sent", `${ADDRESS_NOT_ALLOWED.problem} ${ADDRESS_NOT_ALLOWED.fix}`);
  if (refusesToken(answer)) return because("not_sent", "QQ refused the access token");
  return status === 429 ? because("not_sent", "QQ is limiting sends") : because("unknown", "the answer proves nothing");
}

const uploaded = z.object({ file_info: z.string().min(1) });

/** The file's handle, or why there is none. An upload shows nothing to anyone, so it is never in doubt. */
export function judgeUpload(answer: Answer): string | SendOutcome {
  const isAnswered = answer.kind === "response" && answer.status < 500;
  const fileInfo = isAnswered && uploaded.safeParse(answer.body).data?.file_info;
  if (fileInfo) return fileInfo;
  const isPassing = !isAnswered || judgeSend(answer).outcome.kind === "not_sent";
  return { kind: isPassing ? "not_sent" : "refused", reason: `the media could not be uploaded (${detailsOf(answer)})` };
}
