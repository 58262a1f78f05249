import { defineTexts, type Text, t } from "../../src/base/index.js";

/** Why a request came to nothing. */
export const CAUSES = defineTexts("bilibili.cause", {
  timedOut: t("超时", "timed out"),
  tooLarge: t("答复太大", "the answer is too large"),
  broke: t("连不上", "no connection"),
  cancelled: t("已取消", "cancelled"),
  stopped: t("连接已停止", "the connector has stopped"),
  expired: t("登录已过期", "the login has expired"),
  paused: t("对 B 站的请求已暂停", "calls to Bilibili are paused"),
  unreadable: t("答复无法解析", "an unreadable answer"),
  riskCheck: t("遇到风控", "a risk check"),
  code: (code: number) => t(`错误码 ${code}`, `code ${code}`),
});

/** A reason, with its cause in brackets if it is given one. */
function reason(zh: string, en: string): (cause?: Text) => Text {
  return (cause) => (cause ? t(`${zh}（${cause.zh}）`, `${en} (${cause})`) : t(zh, en));
}

/** What became of a send. These are our own words, as the platform's may quote the message. */
export const REASONS = defineTexts("bilibili.send", {
  noAnswer: reason("没有收到答复", "no answer came"),
  unreachable: reason("连不上 B 站", "Bilibili could not be reached"),
  provesNothing: reason("从答复看不出是否送达", "the answer proves nothing"),
  notConnected: reason("B 站没有连上", "Bilibili is not connected"),
  paused: reason("发送已暂停", "sending is paused"),
  riskNotAccepted: reason("没有设置 acceptRisk，不会发送任何内容", "without acceptRisk, nothing is sent"),
  surfaceOff: (kind: string) =>
    t(`这个连接没有开启在 ${kind} 类对话里发言`, `this connector is not set to speak in ${kind} chats`),
  storeFailed: reason("数据库无法写入", "the store could not be written"),
  badLogin: reason("B 站不认这个登录", "Bilibili did not accept the login"),
  suspended: reason("账号被封停了", "the account is suspended"),
  riskCheck: reason("没有通过 B 站的风控", "Bilibili's risk check failed"),
  addressBlocked: reason("B 站屏蔽了这个网络地址", "Bilibili has blocked this address"),
  tooFrequent: reason("请求过于频繁", "requests were too frequent"),
  malformed: reason("请求因格式有误被拒绝", "the request was rejected as malformed"),
  serverFault: reason("B 站在答复时出错了", "Bilibili failed while answering"),
  stranger: reason("只能给先发来私信的人发私信", "only people who wrote first are written to"),
  messagesTooFast: reason("私信发得太快", "messages were sent too fast"),
  quotaSpent: reason("私信额度已用完", "the quota of messages is spent"),
  maintenance: reason("私信功能正在维护", "private messages are under maintenance"),
  messageTooLong: reason("消息太长", "the message is too long"),
  needsPhone: reason("账号需要绑定手机", "the account needs a phone number"),
  toItself: reason("不能给自己发私信", "the account cannot write to itself"),
  kindBarred: reason("不允许发这类消息", "this kind of message is not allowed"),
  awaitsRecipient: reason("要等对方回复或关注后才能再发", "the recipient must answer or follow first"),
  privacy: reason("对方的隐私设置不允许", "the recipient's privacy settings forbid it"),
  recipientBlocked: reason("账号已把对方拉黑", "the account has blocked the recipient"),
  notAnAnswer: reason("评论只能用来回复别人的评论", "a comment is only ever an answer to someone's comment"),
  captcha: reason("B 站要求验证码", "Bilibili wants a captcha"),
  areaClosed: reason("评论区已关闭", "the comment area is closed"),
  repliesBarred: reason("那里禁止回复", "replies are barred there"),
  parentGone: reason("要回复的内容已不存在", "what it answers is gone"),
  noComments: reason("这类内容不能评论", "that kind of area takes no comments"),
  filtered: reason("内容被 B 站的敏感词过滤拦下了", "Bilibili's filter refused the words"),
  lonePunctuation: reason("不能只发一个标点符号", "a lone punctuation mark is not allowed"),
  commentTooLong: reason("评论太长", "the comment is too long"),
  blockedByOwner: reason("账号被评论区的主人拉黑了", "the area's owner has blocked the account"),
  payingOnly: reason("评论区只对付费观众开放", "the area is for paying viewers"),
  duplicateComment: reason(
    "被当作重复评论拒绝，之前那次可能已经发出",
    "it was refused as a duplicate, so an earlier try may have landed",
  ),
  mayBeHidden: reason(
    "B 站会悄悄隐藏一些评论，别人不一定看得到",
    "its visibility is unknown, as Bilibili hides some comments silently",
  ),
  danmakuTooFast: reason("弹幕发得太快", "danmaku were sent too quickly"),
  danmakuTooLong: reason("超过了这个直播间的长度上限", "it is too long for this room"),
  muted: reason("账号在这个直播间被禁言了", "the account is muted in this room"),
  duplicateDanmaku: reason(
    "被当作重复弹幕拒绝，之前那次可能已经送达",
    "it was turned down as a repeat, so an earlier try may have arrived",
  ),
  siteFilter: reason("被屏蔽词拦下了，多半是全站的屏蔽词", "a word filter hid it, probably the site's"),
  roomFilter: reason("被屏蔽词拦下了，多半是直播间的屏蔽词", "a word filter hid it, probably the room's"),
  notShown: reason("直播间没有显示它", "the room did not show it"),
});
