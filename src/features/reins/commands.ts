import { type Text, t, UserError } from "../../base/text.js";
import type { ChatConversation } from "../../chat/conversations.js";
import type { Command } from "../../hooks/feature.js";
import { waitingDrafts } from "../../outbox/drafts.js";
import type { Tx } from "../../store/transaction.js";
import { chattinessOf, endOf, hoursOf, takeChat } from "./chats.js";
import {
  block,
  clear,
  drop,
  look,
  quiet,
  say,
  send,
  setChattiness,
  setQuietHours,
  setTrial,
  withdrawLast,
} from "./controls.js";
import { draftsText } from "./digest.js";

type Definition = Omit<Command, "run" | "help"> & { help: Text };

/** An owner's command. Whatever it cannot make sense of is answered with the cause and its usage. */
function command(
  definition: Definition,
  run: (tx: Tx, argument: string, here: ChatConversation, quotes?: string) => Promise<Text>,
): Command {
  const usage = t(`用法：${definition.help.zh}`, `Usage: ${definition.help}`);
  return {
    ...definition,
    isOwners: true,
    takesArgument: true,
    run: (tx, here, argument, _, quotes) =>
      run(tx, argument.trim(), here, quotes).catch((error) => {
        throw error instanceof UserError ? new UserError(error.text, usage) : error;
      }),
  };
}

/** One whose argument begins with a chat. Given in a group, it is for that group. */
function inChat(
  definition: Definition,
  run: (tx: Tx, chat: ChatConversation, rest: string, quotes?: string) => Promise<Text>,
): Command {
  return command(definition, async (tx, argument, here, quotes) => {
    if (here.kind !== "private") {
      const [first, ...rest] = argument.split(/\s+/);
      return run(tx, here, first === here.peer ? rest.join(" ") : argument, quotes);
    }
    // With the chat left out, the first word must not be taken for part of a group's name and the rest sent there.
    const { chat, rest } = await takeChat(tx, argument, { mustBeWhole: definition.name === "say" });
    return run(tx, chat, rest);
  });
}

/** One that takes nothing but the chat. More was perhaps meant as another chat's name. */
function onChat(
  definition: Definition,
  run: (tx: Tx, chat: ChatConversation, quotes?: string) => Promise<Text>,
): Command {
  return inChat(definition, (tx, chat, rest, quotes) => {
    if (rest) throw new UserError(t("没有看懂。", "That was not understood."));
    return run(tx, chat, quotes);
  });
}

function draftIn(argument: string): { id: number; text?: string } {
  const [, id, text] = /^[#＃]?([\d０-９]{1,15})(?:\s+(.+))?$/s.exec(argument) ?? [];
  if (!id) throw new UserError(t("请写草稿的编号。", "Give the draft's number."));
  if (text && /^[\d０-９#＃\s,，、]+$/.test(text))
    throw new UserError(
      t("一次只能处理一份草稿。要发数字请用 /say。", "Give one draft at a time. To send a number, use /say."),
    );
  return { id: Number(id.normalize("NFKC")), text };
}

function isOn(word: string): boolean {
  if (/^(on|开|开启|开始)$/i.test(word)) return true;
  if (/^(off|关|关闭|结束)$/i.test(word)) return false;
  throw new UserError(t("请写 开 或 关。", "Say on or off."));
}

export const COMMANDS: Command[] = [
  inChat(
    { name: "quiet", aliases: ["安静", "闭嘴"], worksInGroups: true, help: t("/安静 群 1h", "/quiet CHAT 1h") },
    (tx, chat, span) => quiet(tx, chat, endOf(span || "1h", tx.now)),
  ),
  onChat(
    {
      name: "unquiet",
      aliases: ["恢复", "取消安静"],
      worksInGroups: true,
      liftsGuard: true,
      help: t("/恢复 群", "/unquiet CHAT"),
    },
    (tx, chat) => quiet(tx, chat, 0),
  ),
  onChat(
    {
      name: "clear",
      aliases: ["清空"],
      worksInGroups: true,
      help: t("/清空 群（不再看之前的聊天）", "/clear CHAT: a fresh start, forgetting nothing"),
    },
    clear,
  ),
  onChat(
    {
      name: "withdraw",
      aliases: ["撤回"],
      worksInGroups: true,
      goesStale: true,
      help: t("/撤回 群（它的最后一条）", "/withdraw CHAT: its last message"),
    },
    withdrawLast,
  ),
  inChat({ name: "say", aliases: ["说", "代发"], goesStale: true, help: t("/说 群 内容", "/say CHAT TEXT") }, say),
  onChat(
    {
      name: "look",
      aliases: ["看看"],
      goesStale: true,
      help: t("/看看 群（让它现在看一眼）", "/look CHAT: have it look there now"),
    },
    look,
  ),
  inChat(
    { name: "trial", aliases: ["试运行"], liftsGuard: true, help: t("/试运行 群 开|关", "/trial CHAT on|off") },
    (tx, chat, word) => setTrial(tx, chat, isOn(word)),
  ),
  inChat(
    { name: "chattiness", aliases: ["插话"], help: t("/插话 群 0到1|默认", "/chattiness CHAT 0.125|default") },
    (tx, chat, word) => setChattiness(tx, chat, chattinessOf(word)),
  ),
  inChat(
    {
      name: "hours",
      aliases: ["免打扰"],
      help: t("/免打扰 群 23:00-08:00|关|默认", "/hours CHAT 23:00-08:00|off|default"),
    },
    (tx, chat, word) => setQuietHours(tx, chat, hoursOf(word)),
  ),
  command(
    { name: "block", aliases: ["屏蔽", "拉黑"], help: t("/屏蔽 QQ号 [1d]", "/block NUMBER [1d]") },
    async (tx, argument) => {
      const [who = "", ...span] = argument.split(/\s+/);
      return block(tx, who, endOf(span.join(" ") || "forever", tx.now));
    },
  ),
  command(
    {
      name: "unblock",
      aliases: ["解除屏蔽", "取消屏蔽"],
      liftsGuard: true,
      help: t("/解除屏蔽 QQ号", "/unblock NUMBER"),
    },
    (tx, who) => block(tx, who, 0),
  ),
  command({ name: "drafts", aliases: ["草稿"], help: t("/草稿", "/drafts") }, async (tx) => {
    const drafts = await waitingDrafts(tx);
    return drafts.length > 0 ? draftsText(tx, drafts) : t("没有等着的草稿。", "No draft is waiting.");
  }),
  command(
    { name: "send", aliases: ["发送"], goesStale: true, help: t("/发送 草稿编号 [改写的内容]", "/send N [TEXT]") },
    async (tx, argument) => {
      const { id, text } = draftIn(argument);
      return send(tx, id, { text });
    },
  ),
  command(
    {
      name: "force",
      aliases: ["照发"],
      goesStale: true,
      help: t("/照发 草稿编号（不管过滤词）", "/force N: send a draft despite the filter"),
    },
    async (tx, argument) => send(tx, draftIn(argument).id, { text: draftIn(argument).text, isConfirmed: true }),
  ),
  command({ name: "drop", aliases: ["丢弃"], help: t("/丢弃 草稿编号", "/drop N") }, async (tx, argument) =>
    drop(tx, draftIn(argument).id),
  ),
];
