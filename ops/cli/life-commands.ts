import type { Command } from "commander";
import { toNumber } from "./arguments.js";

export function addLifeCommands(program: Command): void {
  const requests = program.command("requests").description("list and answer friend requests and group invitations");
  requests
    .command("list", { isDefault: true })
    .description("list the latest, with what became of each")
    .action(async () => (await import("./requests.js")).list());
  for (const verdict of ["approve", "decline"]) {
    requests
      .command(verdict)
      .description(`${verdict} one that is waiting`)
      .argument("<request>", "its number", toNumber)
      .option("--remark <name>", "what to call a new friend")
      .action(async (id, { remark }) => (await import("./requests.js")).answer(id, verdict === "approve", remark));
  }

  const diary = program.command("diary").description("read the persona's diary, and check its chain");
  diary
    .command("show", { isDefault: true })
    .description("show the latest entries")
    .option("--limit <count>", "the most to show", toNumber, 20)
    .action(async (options) => (await import("./inner.js")).showDiary(options));
  diary
    .command("verify")
    .description("check that no entry was changed or removed")
    .action(async () => (await import("./inner.js")).verify());

  const life = program.command("life").description("steer the persona's life");
  life
    .command("task <text...>")
    .description("give it a task, on which it reports to an owner")
    .option("--conversation <id>", "that owner's private chat; by default the first")
    .action(async (words, options) => (await import("./inner.js")).task(words, options));
  life
    .command("personal")
    .description("grant it time of its own")
    .argument("[turns]", "how many, up to 20", toNumber, 5)
    .action(async (turns) => (await import("./inner.js")).send({ kind: "grant_personal", turns }));
  for (const [kind, does] of [
    ["visit", "have it look in on a conversation"],
    ["goodbye", "close a conversation's visit"],
  ] as const) {
    life
      .command(`${kind} <conversation>`)
      .description(does)
      .action(async (conversation) => (await import("./inner.js")).send({ kind, conversation }));
  }
  life
    .command("stop")
    .description('close every visit, end its tasks, and leave it asleep until "wake"')
    .action(async () => (await import("./inner.js")).send({ kind: "stop" }));
}
