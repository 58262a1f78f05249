import { defineTexts, sentences, type Text, t } from "../../src/base/index.js";
import { ADDRESS_NOT_ALLOWED } from "./problems.js";

/** Why a call or a connection came to nothing. */
export const CAUSES = defineTexts("qq-official.cause", {
  timedOut: t("等答复超时", "no answer in time"),
  tooLarge: t("答复太大", "the answer is too large"),
  broke: t("连接失败", "the connection failed"),
  cancelled: t("已取消", "cancelled"),
  response: (status: number, codes: number[], trace: string | null) => {
    const parts = (word: string): string[] => [
      `HTTP ${status}`,
      ...codes.map((code) => `${word} ${code}`),
      ...(trace ? [`trace ${trace}`] : []),
    ];
    return t(parts("错误码").join("，"), parts("code").join(", "));
  },
  handshake: t("握手失败", "the handshake failed"),
  closed: (code: number) => t(`关闭码 ${code}`, `close code ${code}`),
  stopped: t("已停止", "stopped"),
  eventsRefused: t(
    "QQ 不允许订阅这些事件，正在去掉审核结果后重试",
    "QQ refused the events asked for; asking again without review results",
  ),
  storeBehind: t("数据库写入积压太多", "the store is too far behind"),
  noSession: t("建立会话超时", "no session opened in time"),
  reconnectAsked: t("QQ 要求重新连接", "QQ asked for a new one"),
  sessionRefused: t("QQ 拒绝了会话", "QQ refused the session"),
  heartbeatUnanswered: t("心跳没有回应", "a heartbeat went unanswered"),
});

function reason(zh: string, en: string): (cause: Text) => Text {
  return (cause) => t(`${zh}（${cause.zh}）`, `${en} (${cause})`);
}

const UNLISTED = sentences(ADDRESS_NOT_ALLOWED.problem, ADDRESS_NOT_ALLOWED.fix);

/** What became of a send. */
export const REASONS = defineTexts("qq-official.send", {
  stopped: t("QQ 机器人已停止", "the QQ bot is stopped"),
  otherBot: t("这个对话属于另一个机器人", "the chat belongs to another bot"),
  noWindow: t("机器人在那里只能回复，而这条不是回复", "the bot may only reply there, and this replies to no message"),
  reviewRejected: t("没有通过 QQ 的审核", "QQ's review rejected it"),
  earlierTry: (now: Text) =>
    t(`之前那次可能已经送达，这次的结果是：${now.zh}`, `an earlier try may have arrived, and now ${now}`),
  noToken: (problem: Text, fix: Text) => sentences(problem, fix),
  addressNotAllowed: reason(UNLISTED.zh, UNLISTED.en),
  uploadFailed: reason("图片或语音上传失败", "the media could not be uploaded"),
  unreachable: reason("连不上 QQ", "QQ could not be reached"),
  noAnswer: reason("一直没有收到 QQ 的答复", "QQ's answer never came"),
  provesNothing: reason("从答复看不出是否送达", "the answer proves nothing"),
  serverFault: reason("QQ 在发送时出错了", "QQ failed while sending"),
  limited: reason("QQ 正在限制发送频率", "QQ is limiting sends"),
  unprepared: reason("QQ 没能处理这条消息", "QQ could not prepare the message"),
  underReview: reason("QQ 正在审核", "QQ is reviewing it"),
  tokenRefused: reason("QQ 不接受访问凭证", "QQ refused the access token"),
  windowClosed: reason("已过回复时限", "the time to reply has run out"),
  windowSpent: reason("已过回复时限，或回复次数已用完", "the time or the number of replies has run out"),
  unknownMessage: reason("QQ 找不到它要回复的消息", "QQ does not know the message that it replies to"),
  duplicate: reason("那条消息已有一条相同序号的回复", "QQ already has a reply to that message with its number"),
  content: reason("内容不符合 QQ 的规定", "QQ's content rules refused it"),
  link: reason("QQ 认为其中含有链接", "QQ took part of it for a link"),
  tooLong: reason("超过了 QQ 的长度上限", "it is too long for QQ"),
  malformed: reason("QQ 认为消息格式有误", "QQ found it malformed"),
  repliesOnly: reason("机器人在那里只能回复，不能主动发言", "the bot may only reply there"),
  muted: reason("机器人在那里被禁言了", "the bot is muted there"),
  takenForOffline: reason("QQ 认为机器人不在线", "QQ takes the bot for offline"),
  notInGroup: reason("机器人不在这个群里", "the bot is not in the group"),
  notAdded: reason("对方没有添加机器人", "the person has not added the bot"),
  refusedByPerson: reason("对方拒收机器人的消息", "the person refuses the bot's messages"),
});
