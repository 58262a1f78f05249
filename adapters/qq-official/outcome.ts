import { z } from "zod";
import type { CodedText, Text } from "../../src/base/index.js";
import type { SendOutcome } from "../../src/ports/index.js";
import { type Answer, detailsOf, refusesAddress, refusesToken } from "./api.js";
import { maybe, opaqueId } from "./fields.js";
import { REASONS } from "./reasons.js";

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

type Reason = (cause: Text) => CodedText;

const UNDER_REVIEW = [304023, 304024];

const CODES: [codes: number[], kind: "not_sent" | "refused" | "unknown", reason: Reason, bar?: Bar][] = [
  // QQ advises a retry for these, but does not say that nothing was posted.
  [[50055001, 50055002, 40054018], "unknown", REASONS.serverFault],
  [[22009, 40034100], "not_sent", REASONS.limited],
  [[40034004, 304080], "not_sent", REASONS.unprepared],
  [[304103, 40034005], "refused", REASONS.windowClosed],
  [[40034128], "refused", REASONS.windowSpent],
  [[40034024, 40034025, 40034026, 40034027], "refused", REASONS.unknownMessage],
  [[40054005], "refused", REASONS.duplicate],
  [[40034006], "refused", REASONS.content],
  [[40054010, 304003, 40034028], "refused", REASONS.link],
  [[40054007], "refused", REASONS.tooLong],
  [[22006, 304061, 340069], "refused", REASONS.malformed],
  [[40034105, 40034102], "refused", REASONS.repliesOnly, "no_active"],
  [[40054002], "refused", REASONS.muted, "muted"],
  [[40054016], "refused", REASONS.takenForOffline, "muted"],
  [[40034101, 40054003], "refused", REASONS.notInGroup, "shut_out"],
  [[40054004], "refused", REASONS.notAdded, "shut_out"],
  [[40054013], "refused", REASONS.refusedByPerson, "shut_out"],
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
  const because = (kind: "not_sent" | "refused" | "unknown", reason: Reason): Verdict => ({
    outcome: { kind, reason: reason(detailsOf(answer)) },
  });
  if (answer.kind !== "response") {
    return answer.kind === "unwritten"
      ? because("not_sent", REASONS.unreachable)
      : because("unknown", REASONS.noAnswer);
  }
  const { status, codes } = answer;
  const has = (listed: number[]): boolean => codes.some((code) => listed.includes(code));
  if (status >= 500) return because("unknown", REASONS.serverFault);

  const { id, ext_info, audit_id, message_audit, data } = receipt.parse(answer.body);
  const auditId = audit_id ?? (message_audit ?? data?.message_audit)?.audit_id;
  if (auditId || has(UNDER_REVIEW)) return { ...because("unknown", REASONS.underReview), auditId };
  if (id && codes.length === 0 && status >= 200 && status < 300)
    return { outcome: { kind: "sent", platformId: id }, index: ext_info?.ref_idx };

  const listed = CODES.find(([codes]) => has(codes));
  if (listed) return { ...because(listed[1], listed[2]), bar: listed[3] };
  if (refusesAddress(answer)) return because("not_sent", REASONS.addressNotAllowed);
  if (refusesToken(answer)) return because("not_sent", REASONS.tokenRefused);
  return status === 429 ? because("not_sent", REASONS.limited) : because("unknown", REASONS.provesNothing);
}

const uploaded = z.object({ file_info: z.string().min(1) });

/** The file's handle, or why there is none. An upload shows nothing to anyone, so it is never in doubt. */
export function judgeUpload(answer: Answer): string | SendOutcome {
  const isAnswered = answer.kind === "response" && answer.status < 500;
  const fileInfo = isAnswered && uploaded.safeParse(answer.body).data?.file_info;
  if (fileInfo) return fileInfo;
  const isPassing = !isAnswered || judgeSend(answer).outcome.kind === "not_sent";
  return { kind: isPassing ? "not_sent" : "refused", reason: REASONS.uploadFailed(detailsOf(answer)) };
}
