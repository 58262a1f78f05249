import { inLines, type Text, t } from "../../base/text.js";
import type { ChatConversation } from "../../chat/conversations.js";
import type { Command, Feature } from "../../hooks/feature.js";
import { commandsFor, openCommandsOf } from "../../inbox/commands.js";
import { wakeExplicitly } from "../../life/sleep.js";
import { setMuted, setOptedOut } from "../../outbox/proactive.js";
import { readStatus } from "../../reports/status.js";
import type { Tx } from "../../store/transaction.js";
import { ANSWERS } from "./answers.js";
import { correctBelief, forgetOwn, linkStep, listOwn } from "./memory.js";

const OWNERS: Command[] = [
  {
    name: "status",
    aliases: ["状态"],
    help: t("/status 状态", "/status"),
    run: status,
  },
  {
    name: "wake",
    aliases: ["醒醒"],
    help: t("/wake 叫醒", "/wake"),
    run: async (tx) => ((await wakeExplicitly(tx)) ? ANSWERS.woken : ANSWERS.wasAwake),
  },
  {
    name: "mute",
    aliases: ["静音"],
    help: t("/mute 不主动发消息", "/mute: no writing first, to anyone"),
    run: (tx) => setMuted(tx, true).then(() => ANSWERS.mute),
  },
  {
    name: "unmute",
    aliases: ["取消静音"],
    help: t("/unmute 取消静音", "/unmute"),
    liftsGuard: true,
    run: (tx) => setMuted(tx, false).then(() => ANSWERS.unmute),
  },
  {
    name: "correct",
    aliases: ["更正"],
    help: t("/correct 更正记忆", "/correct: put a memory right"),
    takesArgument: true,
    run: correctBelief,
  },
];

/** A wish to be left alone or forgotten counts however late it arrives. */
const ANYONES: Command[] = [
  {
    name: "optout",
    aliases: ["别找我", "退订", "stop"],
    help: t("/别找我 不再主动找你", "/optout: I won't write first"),
    stillCounts: ({ optedOut }) => !optedOut,
    run: (tx, chat) => setOptedOut(tx, chat, true).then(() => ANSWERS.optout),
  },
  {
    name: "optin",
    aliases: ["可以找我"],
    help: t("/可以找我 恢复", "/optin"),
    liftsGuard: true,
    run: (tx, chat) => setOptedOut(tx, chat, false).then(() => ANSWERS.optin),
  },
  {
    name: "memory",
    aliases: ["记忆"],
    help: t("/记忆 看我记得你什么", "/memory: what I remember of you"),
    run: listOwn,
  },
  {
    name: "forget",
    aliases: ["忘记"],
    help: t("/忘记 让我忘掉", "/forget"),
    takesArgument: true,
    stillCounts: (_, isWithinLimit) => isWithinLimit,
    run: forgetOwn,
  },
  {
    name: "link",
    aliases: ["关联"],
    help: t("/关联 关联你的另一个账号", "/link: join another account of yours"),
    takesArgument: true,
    run: (tx, chat, code) => linkStep(tx, chat, "link", code),
  },
  { name: "confirm", aliases: ["确认"], liftsGuard: true, run: (tx, chat) => linkStep(tx, chat, "confirm", "") },
  {
    name: "unlink",
    aliases: ["取消关联"],
    help: t("/取消关联", "/unlink"),
    run: (tx, chat) => linkStep(tx, chat, "unlink", ""),
  },
  { name: "help", aliases: ["帮助"], run: help },
];

async function status(tx: Tx): Promise<Text> {
  const found = await readStatus(tx);
  const rows = tx.features.flatMap(({ describeStatus }) => describeStatus?.(found, tx.settings) ?? []);
  return inLines([
    ANSWERS.status(found, tx.settings),
    ...rows.map(([label, text]) => t(`${label.zh}：${text.zh}`, `${label}: ${text}`)),
  ]);
}

async function help(tx: Tx, chat: ChatConversation): Promise<Text> {
  const ownersFirst = commandsFor(tx, chat).sort((a, b) => Number(!a.isOwners) - Number(!b.isOwners));
  return inLines([...ownersFirst, ...openCommandsOf(tx)].flatMap((command) => command.help ?? []));
}

/** The everyday commands of a private chat. */
export const commands: Feature = { commands: [...OWNERS.map((it) => ({ ...it, isOwners: true })), ...ANYONES] };
