import type { Command } from "commander";

export function addPortraitCommands(_program: Command): void {}
