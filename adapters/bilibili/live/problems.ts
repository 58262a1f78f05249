import { defineTexts, type Text, t } from "../../../src/base/index.js";

export const PROBLEMS = defineTexts("bilibili.live", {
  roomDown: (room: string, cause: Text) =>
    t(`收不到直播间 ${room} 的消息：${cause.zh}。`, `Live room ${room} cannot be heard: ${cause}.`),
  openDown: (cause: Text) =>
    t(`收不到 B 站开放平台的消息：${cause.zh}。`, `Bilibili's open platform cannot be heard: ${cause}.`),
  masked: (room: string) =>
    t(
      `直播间 ${room} 隐藏了发言人，就像对未登录的访客那样。这样的弹幕会被丢弃。`,
      `Live room ${room} hides who is speaking, as it does from someone logged out. Such chat is dropped.`,
    ),
  muted: (room: string) =>
    t(
      `账号在直播间 ${room} 被禁言了。它在那里每小时最多试着回复一次。`,
      `The account was muted in live room ${room}. The persona tries at most one reply an hour there.`,
    ),
});

/** Why a room cannot be heard. */
export const OUTAGES = defineTexts("bilibili.live.outage", {
  noAnswer: t("没有回应", "no answer"),
  handshake: t("握手失败", "the handshake failed"),
  closed: t("B 站断开了连接", "Bilibili closed the connection"),
  tokenRefused: t("token 被拒绝", "the token was refused"),
  silent: t("连接没有动静了", "the connection fell silent"),
  stopped: t("已停止", "stopped"),
  expired: t("会话已过期", "the session expired"),
  masked: t("观众的身份被隐藏了", "viewers are masked"),
  noSuchRoom: t("这个直播间不存在", "there is no such room"),
  unasked: t("无法向 B 站查询", "Bilibili could not be asked"),
  useless: (code: number) => t(`B 站的答复不可用，错误码 ${code}`, `Bilibili's answer was of no use, code ${code}`),
  openUnanswered: t("平台没有答复", "it did not answer"),
  openUseless: (code: number) => t(`平台的答复不可用，错误码 ${code}`, `its answer was of no use, code ${code}`),
  unknownKey: t("平台不认这个 access key", "it does not know the access key"),
  badSignature: t("签名不对", "it rejected the signature"),
  wrongTime: t("请求的时间不对", "the request's time is wrong"),
  addressBarred: t("本机地址不在白名单里", "this address is not allowed"),
  roomBarred: t("项目无权进入这个直播间", "the project may not enter this room"),
  badIdentityCode: t("身份码不对", "it rejected the identity code"),
  tooManyConnections: t("这个项目在该直播间的连接数已满", "the project has too many connections to this room"),
  noSuchProject: t("这个密钥下没有该项目", "the key has no such project"),
});

export const FIXES = defineTexts("bilibili.live.fix", {
  wait: t("桥接程序会继续尝试。", "The bridge keeps trying."),
  checkNetwork: t("请检查本机的网络。桥接程序会继续尝试。", "Check this computer's network. The bridge keeps trying."),
  logIn: t('如果一直这样，请运行 "login bilibili"。', 'If it lasts, run "login bilibili".'),
  askToUnmute: t(
    "请找主播解除禁言。之后用这个账号发一条弹幕，就不用再等。",
    "Ask the room's owner to lift the mute. A danmaku that you then send from this account ends the wait.",
  ),
  correctRoom: t(
    "请把直播间网址里的数字填到 `rooms` 下，然后重启。",
    "Put the number in the room's address under `rooms`, and restart.",
  ),
  correctKey: t("请改正 `accessKeyId`，然后重启。", "Correct `accessKeyId`, and restart."),
  correctSecret: t("请改正 `accessKeySecret`，然后重启。", "Correct `accessKeySecret`, and restart."),
  setClock: t("请校准本机时钟，然后重启。", "Set this computer's clock, and restart."),
  allowAddress: t("请把本机地址加入项目的白名单。", "Add this computer's address to the project's allow-list."),
  allowRoom: t("请为项目开通这个直播间。", "Have the room allowed for the project."),
  correctCode: t(
    "请把主播现在的身份码填到 `code`，然后重启。",
    "Put the streamer's current one in `code`, and restart.",
  ),
  closeOthers: t(
    "请关掉在别处打开的这个项目。崩溃留下的连接会自行失效。每分钟会重试一次。",
    "Close it wherever else it is open. One left by a crash lapses by itself. It is tried again each minute.",
  ),
  correctApp: t("请改正 `appId`，然后重启。", "Correct `appId`, and restart."),
});
