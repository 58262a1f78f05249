import type { WaitReason } from "../../../../../src/store/index.js";
import { t } from "../../language.js";

export const WAITING_FOR: Record<WaitReason, string> = {
  offline: t("等账号上线", "for the account to come online"),
  silenced: t("等禁言结束", "for a mute to end"),
  model: t("等可用的模型", "for a model"),
  cap: t("等限额恢复", "for a cap to lift"),
  retry: t("等连不上或正忙的模型", "for a model that is busy or out of reach"),
  sleep: t("等它醒来", "for the persona to wake"),
  attention: t("等它留意这里", "for its attention"),
  quiet: t("等允许主动发言", "for leave to write first"),
  plan: t("等它自己选的时间", "for the time that it chose"),
  crowd: t("等账号发完排在前面的回复", "for the account to send the replies ahead of it"),
  host: t("等宿主程序决定", "for a host's decision"),
  error: t("出错后等重试，详见日志", "for another try after an error; see the log"),
};
