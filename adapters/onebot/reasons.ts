import { defineTexts, t } from "../../src/base/index.js";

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
