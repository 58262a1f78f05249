import { Argument, type Command } from "commander";
import { helpText, toNumber } from "../terminal/program.js";

const JSON_FLAG = ["--json", helpText("输出 JSON", "print JSON")] as const;

export function addControlCommands(program: Command): void {
  addDrafts(program.command("drafts"));
  addControls(program.command("control"));
}

function addDrafts(drafts: Command): void {
  const load = () => import("./drafts.js");
  const number = ["<draft>", helpText("它的编号", "its number"), toNumber] as const;
  drafts.description(
    helpText("查看和处理试运行或过滤词拦下的回复", "read and settle replies that trial or the filter holds"),
  );
  drafts
    .command("list", { isDefault: true })
    .description(helpText("列出等着的草稿，以及各自的理由和花费", "list those that wait, with reason and cost"))
    .option(...JSON_FLAG)
    .action(async (options) => (await load()).list(options));
  for (const [name, does] of [
    ["send", helpText("发出一份草稿，或改写后发出", "send one, or other words in its place")],
    ["force", helpText("照发一份草稿，不管过滤词", "send one despite the filter")],
  ] as const)
    drafts
      .command(name)
      .description(does)
      .argument(...number)
      .argument("[text...]", helpText("改写的内容", "what to send in its place"))
      .action(async (id, words) => (await load()).send(id, words, name === "force"));
  drafts
    .command("drop")
    .description(helpText("丢弃一份草稿", "drop one"))
    .argument(...number)
    .action(async (id) => (await load()).drop(id));
}

function addControls(control: Command): void {
  const load = () => import("./control.js");
  const span = helpText("例如 30m、2h、1d 或 永久", "such as 30m, 2h, 1d or forever");
  const speaker = ["<speaker>", helpText("QQ 号，或 qq:20001", "a QQ number, or as in qq:20001")] as const;
  const inChat = (name: string, zh: string, en: string): Command =>
    control
      .command(name)
      .description(helpText(zh, en))
      .argument("<chat>", helpText("群号、群名，或 qq:group:500", "a group's number or name, or as in qq:group:500"));

  control.description(
    helpText("管一个对话或一个人：试运行、安静、屏蔽、代发等", "rule one chat or person: trial, quiet, block and more"),
  );
  control
    .command("list", { isDefault: true })
    .description(helpText("列出现在生效的各项控制", "list each control that is in force"))
    .option(...JSON_FLAG)
    .action(async (options) => (await load()).list(options));
  inChat("trial", "开始或结束试运行：它想说的话只留作草稿", "begin or end a trial, in which it only drafts")
    .addArgument(new Argument("<state>").choices(["on", "off"]))
    .action(async (chat, state) => (await load()).trial(chat, state === "on"));
  inChat("quiet", "让它在那里安静一段时间", "keep it out of a chat for a time")
    .argument("[time]", span, "1h")
    .action(async (chat, time) => (await load()).quiet(chat, time));
  inChat("unquiet", "结束安静或接管", "end quiet or a takeover").action(async (chat) =>
    (await load()).quiet(chat, null),
  );
  control
    .command("block")
    .description(helpText("屏蔽一个人", "block a speaker"))
    .argument(...speaker)
    .argument("[time]", span, "forever")
    .action(async (who, time) => (await load()).block(who, time));
  control
    .command("unblock")
    .description(helpText("解除屏蔽", "unblock a speaker"))
    .argument(...speaker)
    .action(async (who) => (await load()).block(who, null));
  inChat("say", "用它的账号发一句话", "say something through it")
    .argument("<text...>")
    .action(async (chat, words) => (await load()).say(chat, words));
  for (const [name, zh, en] of [
    ["withdraw", "撤回它的最后一条消息", "withdraw its last message"],
    ["clear", "不再给它看之前的聊天；什么都不会遗忘", "keep the talk so far out of its prompt, forgetting nothing"],
    ["look", "让它现在看一眼；会付费调用模型", "have it look there now, in a paid turn"],
  ] as const)
    inChat(name, zh, en).action(async (chat) => (await load())[name](chat));
  inChat("chattiness", "设置它在那里插话的频率", "set how readily it joins in there")
    .argument("<value>", helpText("0 到 1，或 default", "from 0 to 1, or default"))
    .action(async (chat, value) => (await load()).chattiness(chat, value));
  inChat("hours", "设置它在那里不主动发言的时段", "set the hours in which it does not write first there")
    .argument("<hours>", helpText("例如 23:00-08:00，或 off、default", "as in 23:00-08:00, or off or default"))
    .action(async (chat, hours) => (await load()).hours(chat, hours));
}
