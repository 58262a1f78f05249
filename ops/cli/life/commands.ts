import type { Command } from "commander";
import { t } from "../../../src/base/index.js";
import { local } from "../../home/language.js";
import { toNumber } from "../terminal/arguments.js";

export function addLifeCommands(program: Command): void {
  const requests = program
    .command("requests")
    .description(local(t("列出和答复好友申请与入群邀请", "list and answer friend requests and group invitations")));
  requests
    .command("list", { isDefault: true })
    .description(local(t("列出最近的申请及各自的结果", "list the latest, with what became of each")))
    .action(async () => (await import("./requests.js")).list());
  for (const verdict of ["approve", "decline"]) {
    requests
      .command(verdict)
      .description(
        local(t(`${verdict === "approve" ? "同意" : "拒绝"}一个等待中的申请`, `${verdict} one that is waiting`)),
      )
      .argument("<request>", local(t("它的编号", "its number")), toNumber)
      .option("--remark <name>", local(t("给新好友的备注", "what to call a new friend")))
      .action(async (id, { remark }) => (await import("./requests.js")).answer(id, verdict === "approve", remark));
  }

  const diary = program
    .command("diary")
    .description(local(t("阅读角色的日记，并检查校验链", "read the persona's diary, and check its chain")));
  diary
    .command("show", { isDefault: true })
    .description(local(t("显示最近的几条", "show the latest entries")))
    .option("--limit <count>", local(t("最多显示多少条", "the most to show")), toNumber, 20)
    .action(async (options) => (await import("./diary.js")).showDiary(options));
  diary
    .command("verify")
    .description(local(t("检查有没有哪一条被改过或删掉", "check that no entry was changed or removed")))
    .action(async () => (await import("./diary.js")).verify());

  const life = program.command("life").description(local(t("安排角色的生活", "steer the persona's life")));
  life
    .command("task <text...>")
    .description(local(t("交给它一个任务，它会向主人汇报", "give it a task, on which it reports to an owner")))
    .option(
      "--conversation <id>",
      local(t("那位主人的私聊；默认是第一位", "that owner's private chat; by default the first")),
    )
    .action(async (words, options) => (await import("./diary.js")).task(words, options));
  life
    .command("personal")
    .description(local(t("给它一段自己的时间", "grant it time of its own")))
    .argument("[turns]", local(t("多少个回合，最多 20", "how many, up to 20")), toNumber, 5)
    .action(async (turns) => (await import("./diary.js")).send({ kind: "grant_personal", turns }));
  for (const [kind, does] of [
    ["visit", local(t("让它去某个对话看看", "have it look in on a conversation"))],
    ["goodbye", local(t("结束对某个对话的来访", "close a conversation's visit"))],
  ] as const) {
    life
      .command(`${kind} <conversation>`)
      .description(does)
      .action(async (conversation) => (await import("./diary.js")).send({ kind, conversation }));
  }
  life
    .command("stop")
    .description(
      local(
        t(
          '结束所有来访和任务，让它一直睡到 "wake"',
          'close every visit, end its tasks, and leave it asleep until "wake"',
        ),
      ),
    )
    .action(async () => (await import("./diary.js")).send({ kind: "stop" }));
}
