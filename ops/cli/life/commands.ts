import type { Command } from "commander";
import { helpText, toNumber } from "../terminal/program.js";

export function addLifeCommands(program: Command): void {
  const requests = program
    .command("requests")
    .description(helpText("列出和答复好友申请与入群邀请", "list and answer friend requests and group invitations"));
  requests
    .command("list", { isDefault: true })
    .description(helpText("列出最近的申请及各自的结果", "list the latest, with what became of each"))
    .action(async () => (await import("./requests.js")).list());
  for (const verdict of ["approve", "decline"]) {
    requests
      .command(verdict)
      .description(
        helpText(`${verdict === "approve" ? "同意" : "拒绝"}一个等待中的申请`, `${verdict} one that is waiting`),
      )
      .argument("<request>", helpText("它的编号", "its number"), toNumber)
      .option("--remark <name>", helpText("给新好友的备注", "what to call a new friend"))
      .action(async (id, { remark }) => (await import("./requests.js")).answer(id, verdict === "approve", remark));
  }

  const diary = program
    .command("diary")
    .description(helpText("阅读角色的日记，并检查校验链", "read the persona's diary, and check its chain"));
  diary
    .command("show", { isDefault: true })
    .description(helpText("显示最近的几条", "show the latest entries"))
    .option("--limit <count>", helpText("最多显示多少条", "the most to show"), toNumber, 20)
    .action(async (options) => (await import("./diary.js")).showDiary(options));
  diary
    .command("verify")
    .description(helpText("检查有没有哪一条被改过或删掉", "check that no entry was changed or removed"))
    .action(async () => (await import("./diary.js")).verify());

  const day = program.command("day").description(helpText("查看和修改角色的一天", "read and edit the persona's day"));
  day
    .command("show", { isDefault: true })
    .description(helpText("显示昨天和今天", "show yesterday and today"))
    .option("--json", helpText("输出 JSON", "print JSON"))
    .action(async (options) => (await import("./day.js")).show(options));
  const yesterday = ["--yesterday", helpText("改昨天，而不是今天", "change yesterday, not today")] as const;
  day
    .command("set")
    .description(helpText("换成你写的安排", "replace the plan with your own"))
    .argument(
      "<lines...>",
      helpText('每条加引号，例如 "09:00 去菜市场"', 'each in quotes, as in "09:00 goes to the market"'),
    )
    .option(...yesterday)
    .action(async (lines, options) => (await import("./day.js")).set(lines, options));
  day
    .command("clear")
    .description(helpText("让这一天空着", "leave the day without a plan"))
    .option(...yesterday)
    .action(async (options) => (await import("./day.js")).set([], options));
  day
    .command("plan")
    .description(helpText("让模型重新安排今天；付费调用一次", "have the model plan today again, in one paid call"))
    .action(async () => (await import("./day.js")).plan());

  const life = program.command("life").description(helpText("安排角色的生活", "steer the persona's life"));
  life
    .command("task <text...>")
    .description(helpText("交给它一个任务，它会向主人汇报", "give it a task, on which it reports to an owner"))
    .option(
      "--conversation <id>",
      helpText("那位主人的私聊；默认是第一位", "that owner's private chat; by default the first"),
    )
    .action(async (words, options) => (await import("./diary.js")).task(words, options));
  life
    .command("tasks")
    .description(helpText("列出进行中的任务", "list the open tasks"))
    .action(async () => (await import("./tasks.js")).list());
  life
    .command("stoptask")
    .description(helpText("停止一个任务", "stop one task"))
    .argument("<task>", helpText("它的编号", "its number"), toNumber)
    .action(async (id) => (await import("./tasks.js")).stop(id));
  life
    .command("personal")
    .description(helpText("给它一段自己的时间", "grant it time of its own"))
    .argument("[turns]", helpText("多少个回合，最多 20", "how many, up to 20"), toNumber, 5)
    .action(async (turns) => (await import("./diary.js")).send({ kind: "grant_personal", turns }));
  for (const [kind, does] of [
    ["visit", helpText("让它去某个对话看看", "have it look in on a conversation")],
    ["goodbye", helpText("结束对某个对话的来访", "close a conversation's visit")],
  ] as const) {
    life
      .command(`${kind} <conversation>`)
      .description(does)
      .action(async (conversation) => (await import("./diary.js")).send({ kind, conversation }));
  }
  life
    .command("stop")
    .description(
      helpText(
        '结束所有来访和任务，让它一直睡到 "wake"',
        'close every visit, end its tasks, and leave it asleep until "wake"',
      ),
    )
    .action(async () => (await import("./diary.js")).send({ kind: "stop" }));
}
