import type { Fault } from "../../src/base/index.js";
import { type CodedText, defineTexts, sentences, type Text, t } from "../../src/base/index.js";

/** Everything that the operator may be told about the connection, each with its fix. */
export interface Problem extends Fault {
  /** `offline` is for what will not pass by itself, and alerts at once. */
  state: "connecting" | "offline";
}

export const CONNECTING: Problem = {
  state: "connecting",
  ...defineTexts("qq-official.connecting", {
    problem: t("还没有连上 QQ 网关。", "Not connected to QQ's gateway yet."),
    fix: t("会自动连接。", "It connects by itself."),
  }),
};

export const STOPPED: Problem = {
  state: "connecting",
  ...defineTexts("qq-official.stopped", {
    problem: t("QQ 机器人已停止。", "The QQ bot is stopped."),
    fix: t("请启动桥接程序。", "Start the bridge."),
  }),
};

export const BAD_CREDENTIALS: Problem = {
  state: "offline",
  ...defineTexts("qq-official.badCredentials", {
    problem: t("QQ 不接受机器人的 AppID 或密钥。", "QQ refused the bot's AppID or secret."),
    fix: t(
      "请从 q.qq.com 的机器人后台把两者复制到这个连接的 `appId:` 和 `secret:`，然后重启。",
      "Copy both from the bot's console at q.qq.com into this connector's `appId:` and `secret:`, and restart.",
    ),
  }),
};

export const ADDRESS_NOT_ALLOWED: Problem = {
  state: "offline",
  ...defineTexts("qq-official.addressNotAllowed", {
    problem: t(
      "本机的公网 IP 不在机器人的白名单里。",
      "This machine's public IP address is not on the bot's allow-list.",
    ),
    fix: t(
      "请在 q.qq.com 的机器人后台把它加入“IP白名单”。家庭宽带的 IP 隔一阵就会变。",
      "Add it to IP白名单 in the bot's console at q.qq.com. A home connection's address changes from time to time.",
    ),
  }),
};

function withCloseCode(zh: string, en: string): (code: number) => Text {
  return (code) => t(`${zh}（关闭码 ${code}）。`, `${en} (close code ${code}).`);
}

function thenRestart(zh: string, en: string): Text {
  return sentences(t(zh, en), t("然后重启桥接程序。", "Then restart the bridge."));
}

const TEXTS = defineTexts("qq-official", {
  noToken: (cause: Text) => t(`没能从 QQ 取得访问凭证（${cause.zh}）。`, `QQ gave no access token (${cause}).`),
  noGateway: (cause: Text) => t(`没能从 QQ 取得网关地址（${cause.zh}）。`, `QQ gave no gateway address (${cause}).`),
  checkSetting: (setting: string) =>
    t(
      `会自动重试。如果一直这样，请检查网络和这个连接的 \`${setting}:\`。`,
      `It is tried again. If this lasts, check the network and this connector's \`${setting}:\`.`,
    ),
  dropped: (cause: Text) =>
    t(`与 QQ 网关的连接断开了（${cause.zh}）。`, `The connection to QQ's gateway ended (${cause}).`),
  reconnects: t("会自动重连。如果一直这样，请检查网络。", "It reconnects by itself. If this lasts, check the network."),
  delisted: withCloseCode("机器人已被 QQ 下架", "QQ has delisted the bot"),
  publish: thenRestart("请在 q.qq.com 的机器人后台重新发布。", "Publish it again in its console at q.qq.com."),
  banned: withCloseCode("机器人已被 QQ 封禁", "QQ has banned the bot"),
  appeal: thenRestart("请在 q.qq.com 的机器人后台申诉。", "Appeal in its console at q.qq.com."),
  mayNotHear: withCloseCode("机器人没有接收私聊和群聊消息的权限", "The bot may not hear private and group messages"),
  turnOn: thenRestart("请在 q.qq.com 的机器人后台把两项都打开。", "Turn both on in its console at q.qq.com."),
  badFrame: withCloseCode("QQ 网关拒绝了桥接程序发去的内容", "QQ's gateway refused what the bridge sent"),
  update: thenRestart("请更新桥接程序，或反馈这个问题。", "Update the bridge, or report this."),
});

export function callFailed(setting: "apiUrl" | "tokenUrl", cause: Text): Problem {
  const problem = setting === "tokenUrl" ? TEXTS.noToken(cause) : TEXTS.noGateway(cause);
  return { state: "connecting", problem, fix: TEXTS.checkSetting(setting) };
}

export function dropped(cause: Text): Problem {
  return { state: "connecting", problem: TEXTS.dropped(cause), fix: TEXTS.reconnects };
}

/** For a close code after which QQ is not to be dialled again. */
export function shutOut(code: number): Problem | undefined {
  const stop = (problem: CodedText, fix: CodedText): Problem => ({ state: "offline", problem, fix });
  if (code === 4914) return stop(TEXTS.delisted(code), TEXTS.publish);
  if (code === 4915) return stop(TEXTS.banned(code), TEXTS.appeal);
  if (code === 4013 || code === 4014) return stop(TEXTS.mayNotHear(code), TEXTS.turnOn);
  if ([4001, 4002, 4010, 4011, 4012].includes(code)) return stop(TEXTS.badFrame(code), TEXTS.update);
  return undefined;
}
