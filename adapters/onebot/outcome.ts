import { z } from "zod";
import type { SendOutcome } from "../../src/connector/port.js";
import type { Response } from "./decode.js";
import type { Dialect } from "./dialect.js";
import { messageId } from "./fields.js";
import { type Answer, dataOf } from "./link.js";

export interface Verdict {
  outcome: SendOutcome;
  /** What the refusal shows about the account's standing in that chat. */
  standing?: "muted" | "removed";
}

/** Reasons are our own words, as the implementation's may quote the message. */
type Refusals = readonly [pattern: RegExp, reason: string][];

const UNKNOWN_RECIPIENT = "QQ does not know the recipient";
const UNUSABLE_CONTENT = "the message could not be built";

const NAPCAT_BEFORE_SUBMISSION: Refusals = [
  [/无法获取用户信息|请指定正确的 group_id 或 user_id|Get Uid Error/, UNKNOWN_RECIPIENT],
  [/消息体无法解析|未知的消息类型|文件处理失败|文件消息缺少参数|语音转换失败/, UNUSABLE_CONTENT],
];
const NAPCAT_FROM_QQ: Refusals = [
  [/"result":\s*103\b/, "the group does not allow temporary chats"],
  [/"result":\s*-1\b[^}]*rich media transfer failed/, "the media could not be uploaded"],
  [/先添加[^"]{0,8}好友/, "the recipient must be added as a friend first"],
];
const LLONEBOT: Refusals = [
  [/无法获取用户信息/, UNKNOWN_RECIPIENT],
  [/消息体无法解析/, UNUSABLE_CONTENT],
  [/发送消息失败 \(code=-?\d+\)/, "QQ refused the message"],
];
const GO_CQHTTP: Refusals = [
  [/^EMPTY_MSG_ERROR/, UNUSABLE_CONTENT],
  [/^GROUP_NOT_FOUND/, UNKNOWN_RECIPIENT],
];
const REJECTED_ACTION = new Map([
  [1400, "the request was rejected as malformed"],
  [1403, "the token was rejected"],
  [1404, "the action is not supported"],
]);

const receipt = z.object({ message_id: messageId });

/** Only what is listed here is proof. A failure that is merely reported may still have reached the chat. */
export function judgeSend(answer: Answer, dialect: Dialect["name"]): Verdict {
  switch (answer.kind) {
    case "unwritten":
      return { outcome: { kind: "not_sent", reason: "the connection closed before the send" } };
    case "timeout":
      return unknown("no answer came in time");
    case "closed":
      return unknown("the connection closed before the answer");
    case "unreadable":
      return unknown("the answer could not be read");
    case "response": {
      const platformId = receipt.safeParse(dataOf(answer)).data?.message_id;
      if (platformId) return { outcome: { kind: "sent", platformId } };
      const refusal = answer.status === "failed" ? findRefusal(answer, dialect) : undefined;
      const what = /timeout|超时/i.test(answer.error) ? "QQ did not confirm it in time" : "the answer proves nothing";
      return refusal ?? unknown(`${what} (retcode ${answer.retcode ?? "missing"})`);
    }
  }
}

function findRefusal({ retcode, error }: Response, dialect: Dialect["name"]): Verdict | undefined {
  if (retcode === undefined) return undefined;
  const rejection = REJECTED_ACTION.get(retcode);
  if (rejection) return refused(rejection);
  switch (dialect) {
    case "NapCat":
      return retcode === 1200 ? findNapCatRefusal(error) : undefined;
    case "LLOneBot":
      return retcode === 1200 ? findLlOneBotRefusal(error) : undefined;
    case "Lagrange":
      // 200 is any exception and 9000 is "accepted without a sequence". The rest are QQ's own refusals.
      return [0, 200, 9000].includes(retcode) ? undefined : refused(`QQ refused the message (retcode ${retcode})`);
    case "go-cqhttp":
      if (retcode === 404) return refused("the action is not supported");
      return retcode === 100 ? match(GO_CQHTTP, error) : undefined;
    case "unknown":
      return undefined;
  }
}

function findNapCatRefusal(error: string): Verdict | undefined {
  if (/Timeout|发送超时/.test(error)) return undefined;
  if (!error.includes("NTEvent")) return match(NAPCAT_BEFORE_SUBMISSION, error);
  if (!error.includes("EventChecker Failed") || !error.includes("/sendMsg")) return undefined;
  if (/"result":\s*110\b/.test(error)) return { ...refused("the account is not in the group"), standing: "removed" };
  return match(NAPCAT_FROM_QQ, error);
}

function findLlOneBotRefusal(error: string): Verdict | undefined {
  if (/waitForSelfEcho|\(sequence=0\)/.test(error)) return undefined;
  if (!error.includes("当前处于被禁言状态")) return match(LLONEBOT, error);
  return { outcome: { kind: "not_sent", reason: "the account is muted there" }, standing: "muted" };
}

function match(refusals: Refusals, error: string): Verdict | undefined {
  const reason = refusals.find(([pattern]) => pattern.test(error))?.[1];
  return reason ? refused(reason) : undefined;
}

function refused(reason: string): Verdict {
  return { outcome: { kind: "refused", reason } };
}

function unknown(reason: string): Verdict {
  return { outcome: { kind: "unknown", reason } };
}
