import type { Command } from "commander";

export function addStickerCommands(program: Command): void {
  const stickers = program
    .command("stickers")
    .description("list the persona's stickers, and judge those that it has learned");
  stickers
    .command("list", { isDefault: true })
    .description("list them, each with where it may be used")
    .action(async () => (await import("./stickers.js")).list());
  stickers
    .command("save <sticker> <file>")
    .description("write one to a new file, to look at it")
    .action(async (id, file) => (await import("./stickers.js")).save(Number(id), file));
  stickers
    .command("approve <sticker>")
    .description("let a learned one be used everywhere")
    .action(async (id) => (await import("./stickers.js")).judge(Number(id), "approved"));
  stickers
    .command("reject <sticker>")
    .description("drop a learned one for good")
    .action(async (id) => (await import("./stickers.js")).judge(Number(id), "rejected"));
}
