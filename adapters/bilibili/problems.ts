import type { Fault } from "../../src/base/index.js";
import { defineTexts, sentences, type Text, t, UserError } from "../../src/base/index.js";

// Everything that the operator may be told about the website, each with its fix.

function defineProblem(name: string, problem: Text, fix: Text): Fault {
  return defineTexts(`bilibili.${name}`, { problem, fix });
}

const LOG_IN = t(
  '请运行 "login bilibili"，用哔哩哔哩 App 扫码。',
  'Run "login bilibili" and scan the code with the Bilibili app.',
);
const RESUME = t(
  '请先在哔哩哔哩 App 里处理，再运行 "resume bilibili"。',
  'Deal with it in the Bilibili app, then run "resume bilibili".',
);
const WITHIN_AN_HOUR = t("一小时内会自动恢复。", "It resumes by itself within an hour.");
const POLL_LESS = t("如果反复出现，请调高 `pollSeconds:`。", "If this recurs, raise `pollSeconds:`.");

export const RISK_NOT_ACCEPTED = defineProblem(
  "riskNotAccepted",
  t(
    "B 站连接没有启用。它使用网站的非公开接口，B 站并未授权程序使用，账号可能被禁言、冻结或封禁。",
    "The Bilibili connector is off. It uses the website's private interface, which Bilibili does not license for " +
      "programs, so the account may be muted, frozen or banned.",
  ),
  t(
    "如果是你自己的账号，且愿意承担风险，请给这个连接设置 `acceptRisk: true`。",
    "If you accept that risk for an account of your own, set `acceptRisk: true` on this connector.",
  ),
);

export const NOT_LOGGED_IN = defineProblem(
  "notLoggedIn",
  t("还没有登录 B 站账号。", "No Bilibili account is logged in."),
  LOG_IN,
);
export const EXPIRED = defineProblem("expired", t("B 站登录已过期。", "The Bilibili login has expired."), LOG_IN);
export const UNREADABLE_LOGIN = defineProblem(
  "unreadableLogin",
  t("保存的 B 站登录信息无法读取。", "The stored Bilibili login cannot be read."),
  LOG_IN,
);
export const NOT_REFRESHED = defineProblem(
  "notRefreshed",
  t("B 站登录没能续期，将会过期。", "The Bilibili login could not be refreshed, and will expire."),
  LOG_IN,
);

export const BAD_COOKIE = defineProblem(
  "badCookie",
  t("这个连接的 `cookie:` 不是完整的 B 站登录信息。", "This connector's `cookie:` is not a whole Bilibili login."),
  sentences(t("请删掉它。", "Remove it."), LOG_IN),
);

export const CHECKING = defineProblem(
  "checking",
  t("正在检查 B 站登录状态。", "Checking the Bilibili login."),
  t("请稍等。", "Wait a moment."),
);
export const STOPPED = defineProblem(
  "stopped",
  t("连接已停止。", "The connector is stopped."),
  t("请启动桥接程序。", "Start the bridge."),
);

const UNREACHABLE = defineTexts("bilibili.unreachable", {
  problem: (cause: Text) => t(`B 站没有给出可用的答复（${cause.zh}）。`, `Bilibili gives no usable answer (${cause}).`),
  fix: t("请检查本机的网络。", "Check this computer's network."),
});

export function unreachable(cause: Text): Fault {
  return { problem: UNREACHABLE.problem(cause), fix: UNREACHABLE.fix };
}

export const PAUSED = {
  blocked: defineProblem(
    "blocked",
    t(
      "B 站屏蔽了这个网络地址，所有请求已暂停。",
      "Bilibili has blocked this network address, so all calls are paused.",
    ),
    sentences(t("至少一小时后会自动恢复。", "It resumes by itself, after an hour or more."), POLL_LESS),
  ),
  risk: defineProblem(
    "risk",
    t("没有通过 B 站的风控，所有请求已暂停。", "Bilibili's risk check failed, so all calls are paused."),
    t(
      "30 分钟后会自动恢复。如果反复出现，请把 `userAgent:` 设成和你的浏览器一样，再重新登录。",
      "It resumes by itself in 30 minutes. If this recurs, set `userAgent:` to your browser's and log in again.",
    ),
  ),
  frequent: defineProblem(
    "frequent",
    t(
      "B 站提示请求过于频繁，所有请求已暂停。",
      "Bilibili says that requests are too frequent, so all calls are paused.",
    ),
    sentences(WITHIN_AN_HOUR, POLL_LESS),
  ),
  restricted: defineProblem(
    "restricted",
    t(
      "B 站账号被封停，或需要绑定手机、实名认证，已停止发送。",
      "The Bilibili account is suspended, or needs a phone number or a real name, so nothing is sent.",
    ),
    RESUME,
  ),
  captcha: defineProblem(
    "captcha",
    t("B 站要求验证码，评论已暂停发送。", "Bilibili wants a captcha, so no comments are sent."),
    RESUME,
  ),
  quota: defineProblem(
    "quota",
    t(
      "B 站账号的私信额度已用完，私信已暂停发送。",
      "The Bilibili account's quota of private messages is spent, so none are sent.",
    ),
    t("24 小时后会自动恢复。", "It resumes by itself in 24 hours."),
  ),
  busy: defineProblem(
    "busy",
    t("B 站暂时不接受私信，私信已暂停发送。", "Bilibili is not taking private messages just now, so none are sent."),
    WITHIN_AN_HOUR,
  ),
};

export function toError({ problem, fix }: Fault): UserError {
  return new UserError(problem, fix);
}
