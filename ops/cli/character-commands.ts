import { type Command, Option } from "commander";

export function addCharacterCommands(program: Command): void {
  const character = program.command("character").description("list and import characters, and try one for a while");
  character
    .command("list", { isDefault: true })
    .description("list the characters in the home, and the overrides in force")
    .action(async () => (await import("./characters.js")).list());
  character
    .command("import <file>")
    .description("make a character of a card, in JSON, PNG or .charx")
    .option("--id <id>", "what the config will call it, as in alice")
    .option("--name <name>", "a name in place of the card's")
    .option("--replace", "replace the character that has this id")
    .action(async (file, options) => (await import("./card-import.js")).importCard(file, options));
  character
    .command("override [id]")
    .description("use another character, voice or avatar for a while; a running bridge follows")
    .option("--in <place>", "a connector or a conversation; by default everywhere")
    .option("--for <time>", "as in 30m, 2h or 1d", "1h")
    .option("--address <word>", "what to call people")
    .option("--voice <id>", "a voice preset")
    .option("--avatar <id>", "an avatar")
    .addOption(new Option("--speech <switch>", "whether it may send voice").choices(["on", "off"]))
    .action(async (id, options) => (await import("./characters.js")).override(id, options));
  character
    .command("reset")
    .description("end every override now")
    .option("--in <place>", "only the one that was set for this place")
    .action(async (options) => (await import("./characters.js")).reset(options));

  program
    .command("config")
    .description("inspect the config")
    .command("explain [conversation]")
    .description("show each value of the character, here or everywhere, and the layer that gave it")
    .action(async (place) => (await import("./config-explain.js")).explain(place));
}
