import { z } from "zod";
import { type CodedText, defineTexts, t } from "../../src/base/index.js";
import type { SendOutcome } from "../../src/ports/index.js";
import type { Response } from "./decode.js";
import type { Dialect } from "./dialect.js";
import { messageId } from "./fields.js";
import { type Answer, dataOf } from "./link.js";

/** Why a send or an answer to a request failed. The words are ours, as the implementation's may quote the message. */
export const REASONS = defineTexts("onebot.reason", {
  notConnected: t("QQ 没有连上", "QQ is not connected"),
  offline: t("账号不在线", "the account is offline"),
  silenced: t("账号不能在那里发言", "the account may not speak there"),
  muted: t("账号在那里被禁言了", "the account is muted there"),
  notInGroup: t("账号不在这个群里", "the account is not in the group"),
  unknownRecipient: t("QQ 找不到接收方", "QQ does not know the recipient"),
  unusableContent: t("消息无法生成", "the message could not be built"),
  noTemporaryChats: t("这个群不允许临时会话", "the group does not allow temporary chats"),
  uploadFailed: t("图片或语音上传失败", "the media could not be uploaded"),
  notFriend: t("要先加对方为好友", "the recipient must be added as a friend first"),
  refused: t("QQ 拒绝了这条消息", "QQ refused the message"),
  malformed: t("请求因格式有误被拒绝", "the request was rejected as malformed"),
  badToken: t("token 不被接受", "the token was rejected"),
  unsupported: t("客户端不支持这个操作", "the action is not supported"),
  unwritten: t("还没发出，连接就断了", "the connection closed before the send"),
  timeout: t("等答复超时了", "no answer came in time"),
  closed: t("还没收到答复，连接就断了", "the connection closed before the answer"),
  unreadable: t("答复无法解析", "the answer could not be read"),
  unknownRequest: t("QQ 找不到这个请求", "QQ does not know that request"),
  refusedWithCode: (retcode: number) =>
    t(`QQ 拒绝了这条消息（retcode ${retcode}）`, `QQ refused the message (retcode ${retcode})`),
  unconfirmed: (retcode?: number) =>
    t(
      `QQ 没有及时确认（retcode ${retcode ?? "缺失"}）`,
      `QQ did not confirm it in time (retcode ${retcode ?? "missing"})`,
    ),
  unproven: (retcode?: number) =>
    t(
      `从答复看不出是否送达（retcode ${retcode ?? "缺失"}）`,
      `the answer proves nothing (retcode ${retcode ?? "missing"})`,
    ),
  unanswered: (kind: string) => t(`QQ 没有答复（${kind}）`, `no answer from QQ (${kind})`),
  otherCode: (retcode?: number) => t(`QQ 返回了错误码 ${retcode ?? "（缺失）"}`, `QQ answered with code ${retcode}`),
});

export interface Verdict {
  outcome: SendOutcome;
  /** What the refusal shows about the account's standing in that chat. */
  standing?: "muted" | "removed";
}

type Refusals = readonly [pattern: RegExp, reason: CodedText][];

const NAPCAT_BEFORE_SUBMISSION: Refusals = [
  [/无法获取用户信息|请指定正确的 group_id 或 user_id|Get Uid Error/, REASONS.unknownRecipient],
  [/消息体无法解析|未知的消息类型|文件处理失败|文件消息缺少参数|语音转换失败/, REASONS.unusableContent],
];
const NAPCAT_FROM_QQ: Refusals = [
  [/"result":\s*103\b/, REASONS.noTemporaryChats],
  [/"result":\s*-1\b[^}]*rich media transfer failed/, REASONS.uploadFailed],
  [/先添加[^"]{0,8}好友/, REASONS.notFriend],
];
const LLONEBOT: Refusals = [
  [/无法获取用户信息/, REASONS.unknownRecipient],
  [/消息体无法解析/, REASONS.unusableContent],
  [/发送消息失败 \(code=-?\d+\)/, REASONS.refused],
];
const GO_CQHTTP: Refusals = [
  [/^EMPTY_MSG_ERROR/, REASONS.unusableContent],
  [/^GROUP_NOT_FOUND/, REASONS.unknownRecipient],
];
const REJECTED_ACTION = new Map([
  [1400, REASONS.malformed],
  [1403, REASONS.badToken],
  [1404, REASONS.unsupported],
]);

const receipt = z.object({ message_id: messageId });

/** Only what is listed here is proof. A failure that is merely reported may still have reached the chat. */
export function judgeSend(answer: Answer, dialect: Dialect["name"]): Verdict {
  switch (answer.kind) {
    case "unwritten":
      return { outcome: { kind: "not_sent", reason: REASONS.unwritten } };
    case "timeout":
      return unknown(REASONS.timeout);
    case "closed":
      return unknown(REASONS.closed);
    case "unreadable":
      return unknown(REASONS.unreadable);
    case "response": {
      const platformId = receipt.safeParse(dataOf(answer)).data?.message_id;
      if (platformId) return { outcome: { kind: "sent", platformId } };
      const refusal = answer.status === "failed" ? findRefusal(answer, dialect) : undefined;
      const doubt = /timeout|超时/i.test(answer.error) ? REASONS.unconfirmed : REASONS.unproven;
      return refusal ?? unknown(doubt(answer.retcode));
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
      return [0, 200, 9000].includes(retcode) ? undefined : refused(REASONS.refusedWithCode(retcode));
    case "go-cqhttp":
      if (retcode === 404) return refused(REASONS.unsupported);
      return retcode === 100 ? match(GO_CQHTTP, error) : undefined;
    case "unknown":
      return undefined;
  }
}

function findNapCatRefusal(error: string): Verdict | undefined {
  if (/Timeout|发送超时/.test(error)) return undefined;
  if (!error.includes("NTEvent")) return match(NAPCAT_BEFORE_SUBMISSION, error);
  if (!error.includes("EventChecker Failed") || !error.includes("/sendMsg")) return undefined;
  if (/"result":\s*110\b/.test(error)) return { ...refused(REASONS.notInGroup), standing: "removed" };
  return match(NAPCAT_FROM_QQ, error);
}

function findLlOneBotRefusal(error: string): Verdict | undefined {
  if (/waitForSelfEcho|\(sequence=0\)/.test(error)) return undefined;
  if (!error.includes("当前处于被禁言状态")) return match(LLONEBOT, error);
  return { outcome: { kind: "not_sent", reason: REASONS.muted }, standing: "muted" };
}

function match(refusals: Refusals, error: string): Verdict | undefined {
  const reason = refusals.find(([pattern]) => pattern.test(error))?.[1];
  return reason ? refused(reason) : undefined;
}

function refused(reason: CodedText): Verdict {
  return { outcome: { kind: "refused", reason } };
}

function unknown(reason: CodedText): Verdict {
  return { outcome: { kind: "unknown", reason } };
}
