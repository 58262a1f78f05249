import type { Command } from "commander";

export function addCharacterCommands(_program: Command): void {}
