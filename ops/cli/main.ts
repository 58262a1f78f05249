#!/usr/bin/env node
import { Argument, Command, InvalidArgumentError, Option } from "commander";
import { BUBBLE_STATES } from "../../src/outbox/bubbles.js";
import { VERDICTS } from "../../src/outbox/resolve.js";
import { Refusal } from "../../src/refusal.js";
import { ROLES } from "../roles.js";
import { addCharacterCommands } from "./character-commands.js";
import { addPortraitCommands } from "./portrait-commands.js";
import { addStickerCommands } from "./sticker-commands.js";

function toNumber(text: string): number {
  if (!/^[1-9]\d{0,14}$/.test(text)) throw new InvalidArgumentError("Write a number, as the list shows it.");
  return Number(text);
}

// Each command is loaded when it runs, so that the bridge holds no other in memory.
const program = new Command("persona-bridge")
  .description(
    "One AI persona that lives on QQ and Bilibili. Its data is in PERSONA_HOME, by default ~/.persona-bridge.",
  )
  .showHelpAfterError('"persona-bridge help" lists the commands.');

program
  .command("start")
  .description("run the bridge in the foreground")
  .addOption(new Option("--role <roles...>", "run only these parts; needs redisUrl").choices(ROLES))
  .action(async (options) => (await import("./start.js")).start(options));

program
  .command("console")
  .description("print a new login link for the web console")
  .action(async () => (await import("./console.js")).printLink());

program
  .command("status")
  .description("show what is stored, waiting and wrong")
  .option("--json", "print JSON")
  .action(async (options) => (await import("./status.js")).status(options));

program
  .command("doctor")
  .description("check the config, the store, Redis, the model (one paid call) and the connectors")
  .action(async () => (await import("./doctor.js")).doctor());

program
  .command("login <connector>")
  .description("log a Bilibili connector in, by a QR code")
  .action(async (name) => (await import("./login.js")).login(name));
program
  .command("resume <connector>")
  .description("tell a Bilibili connector that you have dealt with a captcha or a restriction")
  .action(async (name) => (await import("./login.js")).resume(name));

program
  .command("wake")
  .description("end the persona's sleep")
  .action(async () => (await import("./life.js")).wake());
program
  .command("mute")
  .description("stop the persona from writing first; it still replies")
  .action(async () => (await import("./life.js")).mute(true));
program
  .command("unmute")
  .description("let the persona write first again")
  .action(async () => (await import("./life.js")).mute(false));

program
  .command("alerts")
  .description("check how alerts reach you")
  .command("test")
  .description("send a test alert to the webhook and the owners")
  .action(async () => (await import("./life.js")).testAlerts());

program
  .command("consolidate")
  .description("turn all new messages into memories, and return when done")
  .option("--imported", "include imported history, after showing the cost")
  .option("--yes", "accept that cost without being asked")
  .action(async (options) => (await import("./consolidate.js")).consolidate(options));

const memory = program.command("memory").description("search and change what is remembered");
memory
  .command("search <words...>")
  .description("search every record, or all that one conversation could recall")
  .option("--conversation <id>", "as in qq:group:500")
  .option("--limit <count>", "the most to show", toNumber, 10)
  .option("--past", "include what has lapsed or been superseded")
  .option("--as-of <time>", "only what held then")
  .option("--json", "print JSON")
  .action(async (words, options) => (await import("./memory.js")).search(words, options));
memory
  .command("show <record>")
  .description("show a record with its sources")
  .action(async (id) => (await import("./memory.js")).show(id));
for (const command of [memory.command("edit"), program.command("correct")]) {
  command
    .description("supersede a record, named by its id or by words that only it holds")
    .arguments("<record> <text...>")
    .action(async (which, words) => (await import("./memory.js")).edit(which, words));
}
memory
  .command("promote [record]")
  .description("let a record be shown everywhere; without one, list the persona's entries about itself")
  .option("--undo", "return it to its own audience")
  .action(async (id, options) => (await import("./memory.js")).promote(id, options));

program
  .command("forget")
  .description("erase something, and all that was derived from it")
  .option("--person <speaker>", "as in qq:20001")
  .option("--conversation <id>", "as in qq:group:500")
  .option("--message <id>", "as in m12")
  .option("--record <id>", "as in r7")
  .option("--with-sources", "with --record, its messages too")
  .option("--yes", "do not ask")
  .action(async (options) => (await import("./memory.js")).forget(options));

const people = program.command("people").description("list people, and link their accounts");
people
  .command("list", { isDefault: true })
  .description("list those most lately seen, with their names")
  .option("--limit <count>", "the most to show", toNumber, 50)
  .option("--json", "print JSON")
  .action(async (options) => (await import("./people.js")).list(options));
people
  .command("link <speaker> <other>")
  .description("make two speakers one person, with one private memory")
  .action(async (one, other) => (await import("./people.js")).link(one, other));
people
  .command("unlink <speaker>")
  .description("make a speaker a person alone again")
  .action(async (speaker) => (await import("./people.js")).unlink(speaker));

program
  .command("import <file>")
  .description("store chat history from JSON Lines; safe to repeat")
  .option("--dry-run", "check the file, and store nothing")
  .action(async (file, options) => (await import("./import.js")).importHistory(file, options));
program
  .command("backup <file>")
  .description("copy the store to one file, even while the bridge runs")
  .action(async (file) => (await import("./backup.js")).backup(file));
program
  .command("restore <file>")
  .description("replace the store with a backup; the bridge must be stopped")
  .option("--yes", "do not ask")
  .action(async (file, options) => (await import("./backup.js")).restore(file, options));

program
  .command("move")
  .description("copy this home's SQLite store into the database at databaseUrl, and verify it")
  .action(async () => (await import("./move.js")).move());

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

const outbox = program.command("outbox").description("inspect and settle outgoing messages");
outbox
  .command("list")
  .description("list the newest bubbles in a state")
  .addArgument(new Argument("[state]").choices([...BUBBLE_STATES, "all"]).default("unknown"))
  .option("--limit <count>", "the most to show", toNumber, 50)
  .option("--json", "print JSON")
  .action(async (state, options) => (await import("./outbox.js")).list(state, options));
outbox
  .command("resolve")
  .description("settle an unknown bubble: it was delivered, drop it, or resend it at the risk of saying it twice")
  .argument("<bubble>", "its number", toNumber)
  .addArgument(new Argument("<verdict>").choices(VERDICTS))
  .action(async (id, verdict) => (await import("./outbox.js")).resolve(id, verdict));

const turns = program.command("turns").description("inspect and retry failed turns");
turns
  .command("list")
  .description("list the failed turns, each with its cause")
  .action(async () => (await import("./turns.js")).list());
turns
  .command("retry")
  .description("call the model again for one failed turn, or for all, and resume paused models")
  .argument("[turn]", "its number", toNumber)
  .action(async (id) => (await import("./turns.js")).retry(id));

program
  .command("chat")
  .description("talk to the persona in this terminal")
  .action(async () => (await import("./chat.js")).chat());

program
  .command("eval")
  .description("score the model and the character on Chinese chat scenes; shows the cost first")
  .option("--yes", "accept the cost without being asked")
  .action(async (options) => (await import("./eval.js")).evaluate(options));

program
  .command("demo")
  .description("open the console on a scripted week; needs no account or key")
  .action(async () => (await import("./demo.js")).demo());

addCharacterCommands(program);
addStickerCommands(program);
addPortraitCommands(program);

try {
  await program.parseAsync();
} catch (error) {
  // A system error's message names the file or address. Anything else is a bug, and needs its stack.
  const isExpected = error instanceof Refusal || (error instanceof Error && "syscall" in error);
  console.error(isExpected ? error.message : error);
  process.exitCode = 1;
}
