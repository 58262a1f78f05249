import type { Command } from "commander";

export function addStoreCommands(program: Command): void {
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
}
