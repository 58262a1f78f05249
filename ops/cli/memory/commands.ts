import type { Command } from "commander";
import { helpText, toNumber } from "../terminal/program.js";

export function addMemoryCommands(program: Command): void {
  program
    .command("consolidate")
    .description(
      helpText("把所有新消息整理成记忆，完成后退出", "turn all new messages into memories, and return when done"),
    )
    .option(
      "--imported",
      helpText("包括导入的历史记录；会先显示费用", "include imported history, after showing the cost"),
    )
    .option("--yes", helpText("不询问，直接接受费用", "accept that cost without being asked"))
    .action(async (options) => (await import("./consolidate.js")).consolidate(options));

  const memory = program
    .command("memory")
    .description(helpText("搜索和修改记忆", "search and change what is remembered"));
  memory
    .command("search <words...>")
    .description(
      helpText(
        "搜索全部记忆，或某个对话能想起的一切",
        "search every record, or all that one conversation could recall",
      ),
    )
    .option("--conversation <id>", helpText("例如 qq:group:500", "as in qq:group:500"))
    .option("--limit <count>", helpText("最多显示多少条", "the most to show"), toNumber, 10)
    .option("--past", helpText("包括已失效或已被取代的", "include what has lapsed or been superseded"))
    .option("--as-of <time>", helpText("只看当时成立的", "only what held then"))
    .option("--json", helpText("输出 JSON", "print JSON"))
    .action(async (words, options) => (await import("./memory.js")).search(words, options));
  memory
    .command("show <record>")
    .description(helpText("显示一条记忆及其来源", "show a record with its sources"))
    .action(async (id) => (await import("./memory.js")).show(id));
  memory
    .command("add <text...>")
    .description(helpText("添加一条记忆，给一个对话或所有对话", "add a record, for one conversation or for all"))
    .option("--conversation <id>", helpText("例如 qq:group:500", "as in qq:group:500"))
    .option("--all", helpText("所有对话都能看到", "let every conversation see it"))
    .option("--pin", helpText("每一轮都给它看", "have it shown at every turn"))
    .action(async (words, options) => (await import("./memory.js")).add(words, options));
  memory
    .command("pin <record>")
    .description(helpText("固定一条记忆，每一轮都给它看", "have a record shown at every turn of its audience"))
    .option("--undo", helpText("取消固定", "unpin it"))
    .action(async (id, options) => (await import("./memory.js")).pin(id, options));
  for (const command of [memory.command("edit"), program.command("correct")]) {
    command
      .description(
        helpText(
          "改写一条记忆，用编号或只有它才有的词来指定",
          "supersede a record, named by its id or by words that only it holds",
        ),
      )
      .arguments("<record> [text...]")
      .option(
        "--title <title>",
        helpText("它的标题；改写内容时不给就没有", "its title; new text has none without this"),
      )
      .option("--from <date>", helpText("从何时起成立，例如 2026-05-01", "when it starts to hold, as in 2026-05-01"))
      .option("--until <date>", helpText("到何时为止", "when it stops holding"))
      .option("--no-title", helpText("去掉标题", "remove its title"))
      .option("--no-dates", helpText("去掉日期", "remove its dates"))
      .action(async (which, words, options) => (await import("./memory.js")).edit(which, words, options));
  }
  memory
    .command("promote [record]")
    .description(
      helpText(
        "公开一条记忆；不指定时，列出待公开的记忆",
        "let a record be shown everywhere; without one, list those that are offered",
      ),
    )
    .option("--undo", helpText("恢复它原来的可见范围", "return it to its own audience"))
    .action(async (id, options) => (await import("./memory.js")).promote(id, options));

  program
    .command("forget")
    .description(helpText("抹掉某些内容，以及由它得出的一切", "erase something, and all that was derived from it"))
    .option("--person <speaker>", helpText("例如 qq:20001", "as in qq:20001"))
    .option("--conversation <id>", helpText("例如 qq:group:500", "as in qq:group:500"))
    .option("--message <id>", helpText("例如 m12", "as in m12"))
    .option("--record <id>", helpText("例如 r7", "as in r7"))
    .option("--with-sources", helpText("与 --record 同用，连它的来源消息一起抹掉", "with --record, its messages too"))
    .option("--yes", helpText("不询问", "do not ask"))
    .action(async (options) => (await import("./memory.js")).forget(options));

  const people = program
    .command("people")
    .description(helpText("列出认识的人，关联他们的账号", "list people, and link their accounts"));
  people
    .command("list", { isDefault: true })
    .description(helpText("列出最近见过的人和他们的名字", "list those most lately seen, with their names"))
    .option("--limit <count>", helpText("最多显示多少条", "the most to show"), toNumber, 50)
    .option("--json", helpText("输出 JSON", "print JSON"))
    .action(async (options) => (await import("./people.js")).list(options));
  people
    .command("link <speaker> <other>")
    .description(
      helpText("把两个账号当作同一个人，共用私聊记忆", "make two speakers one person, with one private memory"),
    )
    .action(async (one, other) => (await import("./people.js")).link(one, other));
  people
    .command("unlink <speaker>")
    .description(helpText("取消一个账号的关联", "make a speaker a person alone again"))
    .action(async (speaker) => (await import("./people.js")).unlink(speaker));
}
