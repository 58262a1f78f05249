#!/usr/bin/env node
import { Command, Option } from "commander";
import { UserError } from "../../src/user-error.js";
import { ROLES } from "../roles.js";
import { addCharacterCommands } from "./character-commands.js";
import { addLifeCommands } from "./life-commands.js";
import { addMemoryCommands } from "./memory-commands.js";
import { addOutboxCommands } from "./outbox-commands.js";
import { addPortraitCommands } from "./portrait-commands.js";
import { addStickerCommands } from "./sticker-commands.js";
import { addStoreCommands } from "./store-commands.js";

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
  .description("check the config, the store, Redis, the models (one paid call each) and the connectors")
  .option("--yes", "if a model takes only another form of request, save that without being asked")
  .action(async (options) => (await import("./doctor.js")).doctor(options));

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

addMemoryCommands(program);
addStoreCommands(program);
addLifeCommands(program);
addOutboxCommands(program);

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
  const isExpected = error instanceof UserError || (error instanceof Error && "syscall" in error);
  console.error(isExpected ? error.message : error);
  process.exitCode = 1;
}
