import type { Fault } from "../../src/base/index.js";
import { defineTexts, t } from "../../src/base/index.js";

// Everything that the operator may be told about a connection, each with its fix.

const NOBODY_CONNECTED = defineTexts("onebot.nobodyConnected", {
  problem: (address: string) =>
    t(`还没有 OneBot 客户端连到 ${address}。`, `No OneBot implementation is connected to ${address}.`),
  fix: (address: string) =>
    t(
      `请在 NapCat 里添加一个 WebSocket 客户端，URL 填 ws://${address}/onebot/v11/ws，再填上这个连接的 token。`,
      `In NapCat, add a WebSocket client with the URL ws://${address}/onebot/v11/ws and this connector's token.`,
    ),
});

export function nobodyConnected(address: string): Fault {
  return { problem: NOBODY_CONNECTED.problem(address), fix: NOBODY_CONNECTED.fix(address) };
}

const ADDRESS_IN_USE = defineTexts("onebot.addressInUse", {
  problem: (address: string) => t(`${address} 已被占用。`, `${address} is already in use.`),
  fix: t(
    "请关掉占用它的程序（可能是另一个桥接程序），或给这个连接的 `listen:` 换个端口。端口一空出来，桥接程序就会自动用上。",
    "Stop the program that holds it, perhaps another bridge, or give this connector's `listen:` another port. The bridge takes it as soon as it is free.",
  ),
});

const CANNOT_LISTEN = defineTexts("onebot.cannotListen", {
  problem: (address: string, code: string) =>
    t(`无法监听 ${address}（${code}）。`, `Cannot listen on ${address} (${code}).`),
  fix: t(
    "请把这个连接的 `listen:` 设为本机地址和空闲端口，例如 127.0.0.1:6199。",
    "Set this connector's `listen:` to an address of this machine and a free port, such as 127.0.0.1:6199.",
  ),
});

export function cannotListen(address: string, code: string): Fault {
  const { problem, fix } = code === "EADDRINUSE" ? ADDRESS_IN_USE : CANNOT_LISTEN;
  return { problem: problem(address, code), fix };
}

const UNREACHABLE = defineTexts("onebot.unreachable", {
  notYet: (host: string) => t(`还没有连上 ${host}。`, `Not connected to ${host}.`),
  failed: (host: string, cause: string) => t(`连不上 ${host}（${cause}）。`, `Cannot connect to ${host} (${cause}).`),
  noAnswer: (host: string) => t(`连不上 ${host}（没有回应）。`, `Cannot connect to ${host} (no answer).`),
  fix: t(
    "请启动 OneBot 客户端，打开它的 WebSocket 服务器，并检查这个连接的 `url:`。",
    "Start the OneBot implementation, turn on its WebSocket server, and check this connector's `url:`.",
  ),
});

/** `cause` is an error's code or an HTTP status. */
export function unreachable(host: string, cause?: string): Fault {
  return { problem: cause ? UNREACHABLE.failed(host, cause) : UNREACHABLE.notYet(host), fix: UNREACHABLE.fix };
}

export function noAnswer(host: string): Fault {
  return { problem: UNREACHABLE.noAnswer(host), fix: UNREACHABLE.fix };
}

const WRONG_ACCOUNT = defineTexts("onebot.wrongAccount", {
  problem: (found: string, expected?: string) =>
    t(
      `连上来的是 QQ ${found}，但这个连接属于 ${expected ?? "另一个账号"}。`,
      `QQ ${found} connected, but this connector belongs to ${expected ?? "another account"}.`,
    ),
  fix: (found: string) =>
    t(
      `要换号，请给这个连接设置 \`account: "${found}"\`。两个号都要用，就再添加一个连接。`,
      `To switch, set \`account: "${found}"\` on this connector. To use both, add a second connector for it.`,
    ),
});

export function wrongAccount(found: string, expected: string | undefined): Fault {
  return { problem: WRONG_ACCOUNT.problem(found, expected), fix: WRONG_ACCOUNT.fix(found) };
}

export const WRONG_TOKEN: Fault = defineTexts("onebot.wrongToken", {
  problem: t(
    "OneBot 客户端的 token 和这个连接的不一致。",
    "The OneBot implementation and this connector have different tokens.",
  ),
  fix: t(
    "请把这个连接的 `token:` 复制到 OneBot 客户端连接设置的 token 一栏。",
    "Copy this connector's `token:` into the token field of the OneBot implementation's connection.",
  ),
});

export const WHICH_ACCOUNT: Fault = defineTexts("onebot.whichAccount", {
  problem: t(
    "连上来的客户端没有说明是哪个账号，而好几个连接共用它的 token。",
    "A connection did not say which account it is, and several connectors share its token.",
  ),
  fix: t("请给每个连接设置不同的 `token:`。", "Give each connector its own `token:`."),
});

export const HALF_A_PAIR: Fault = defineTexts("onebot.halfAPair", {
  problem: t("API 和 Event 两条连接只连上了一条。", "Only one connection of an API and Event pair is open."),
  fix: t(
    "请把两条都指向这里，或改用一条 Universal 连接。",
    "Point both at this connector, or use one Universal connection.",
  ),
});

export const ONE_WAY_URL: Fault = defineTexts("onebot.oneWayUrl", {
  problem: t(
    "这个连接的 `url:` 以 /api 或 /event 结尾，这样只能收或只能发。",
    "This connector's `url:` ends in /api or /event, which carry only half of the traffic.",
  ),
  fix: t("请去掉这个结尾。", "Remove that ending."),
});

export const SILENT_LINK: Fault = defineTexts("onebot.silentLink", {
  problem: t(
    "已经连上，但 get_login_info 一直没有回应。",
    "The connection opened, but get_login_info was never answered.",
  ),
  fix: t(
    "请检查 URL 的路径（LLOneBot 只在 / 上回应），或重启 OneBot 客户端。",
    "Check the path of the URL, as LLOneBot stays silent on any path but /, or restart the OneBot implementation.",
  ),
});

export const NOT_LOGGED_IN: Fault = defineTexts("onebot.notLoggedIn", {
  problem: t(
    "OneBot 客户端已连上，但还没有登录 QQ。",
    "The OneBot implementation is connected, but not logged in to QQ.",
  ),
  fix: t("请在那边登录，通常是扫它的二维码。", "Log in there, usually by scanning its QR code."),
});

export const LOGGED_OUT: Fault = defineTexts("onebot.loggedOut", {
  problem: t("账号被 QQ 下线了。", "QQ has logged the account out."),
  fix: t("请重启 OneBot 客户端，重新登录。", "Restart the OneBot implementation and log in again."),
});

export const SENDS_IN_DOUBT: Fault = defineTexts("onebot.sendsInDoubt", {
  problem: t(
    "连续几次发送都没有得到确认，已暂停发送。",
    "Several sends in a row were not confirmed, so sending is paused.",
  ),
  fix: t(
    "会自动恢复。如果反复出现，请在 QQ 里看看账号是否受限，并重新登录。",
    "It resumes by itself. If this recurs, check in the QQ app whether the account is restricted, and log in again.",
  ),
});

export const STOPPED: Fault = defineTexts("onebot.stopped", {
  problem: t("连接已停止。", "The connector is stopped."),
  fix: t("请启动桥接程序。", "Start the bridge."),
});

/** The fix is the dialect's. */
export const SELF_ECHO_OFF = defineTexts("onebot.selfEchoOff", {
  problem: t(
    "没有开启自身消息上报，发送一旦超时就无法确认是否送达。",
    "Self echo is off, so a send that times out can never be confirmed.",
  ),
  otherFix: t(
    "请在 OneBot 客户端里打开上报自身消息的设置。",
    "Turn on the setting of your OneBot implementation that reports the account's own messages.",
  ),
  napCatFix: t(
    "请在 NapCat 的网络配置里编辑这个连接，打开“上报自身消息”（reportSelfMessage）。",
    "In NapCat's network settings, edit this connection and turn on 上报自身消息 (reportSelfMessage).",
  ),
  llOneBotFix: t(
    "请在 LLOneBot 的 OneBot 11 设置里，为这个连接打开 reportSelfMessage。",
    "In LLOneBot's OneBot 11 settings, turn on reportSelfMessage for this connection.",
  ),
  lagrangeFix: t(
    "请在 Lagrange 的 appsettings.json 里把 Message.IgnoreSelf 设为 false，然后重启它。",
    "Set Message.IgnoreSelf to false in Lagrange's appsettings.json, and restart it.",
  ),
  goCqhttpFix: t(
    "请在 go-cqhttp 的 config.yml 里把 report-self-message 设为 true，然后重启它。",
    "Set report-self-message to true in go-cqhttp's config.yml, and restart it.",
  ),
});
