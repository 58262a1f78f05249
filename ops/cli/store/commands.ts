import type { Command } from "commander";
import { helpText } from "../terminal/program.js";

export function addStoreCommands(program: Command): void {
  program
    .command("import <file>")
    .description(
      helpText("从 JSON Lines 导入聊天记录；重复导入也没关系", "store chat history from JSON Lines; safe to repeat"),
    )
    .option("--dry-run", helpText("只检查文件，不保存", "check the file, and store nothing"))
    .action(async (file, options) => (await import("./import.js")).importHistory(file, options));
  program
    .command("backup <file>")
    .description(
      helpText(
        "把数据库备份成一个文件，桥接程序运行时也可以",
        "copy the store to one file, even while the bridge runs",
      ),
    )
    .action(async (file) => (await import("./backup.js")).backup(file));
  program
    .command("restore <file>")
    .description(
      helpText("用备份替换数据库；必须先停掉桥接程序", "replace the store with a backup; the bridge must be stopped"),
    )
    .option("--yes", helpText("不询问", "do not ask"))
    .action(async (file, options) => (await import("./backup.js")).restore(file, options));

  program
    .command("move")
    .description(
      helpText(
        "把数据目录里的 SQLite 数据复制到 databaseUrl 指向的数据库，并核对",
        "copy this home's SQLite store into the database at databaseUrl, and verify it",
      ),
    )
    .action(async () => (await import("./move.js")).move());
}
