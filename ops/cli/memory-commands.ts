import type { Command } from "commander";
import { toNumber } from "./arguments.js";

export function addMemoryCommands(program: Command): void {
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
}
