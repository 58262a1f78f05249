import type { Command } from "commander";

export function addStickerCommands(_program: Command): void {}
