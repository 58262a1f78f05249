import type { Command } from "commander";

const RAW = "keep phone numbers, keys, accounts and the like";

export function addPortraitCommands(program: Command): void {
  program
    .command("export")
    .description("write the persona model as one JSON snapshot, redacted")
    .requiredOption("--out <file>", "where to write it")
    .option("--raw", RAW)
    .action(async (options) => (await import("./export.js")).exportSnapshot(options));

  const model = program.command("model").description("build and read the persona model");
  model
    .command("build")
    .description("find the patterns in what is remembered; shows the cost first")
    .option("--yes", "accept the cost without being asked")
    .action(async (options) => (await import("./build.js")).build(options));
  model
    .command("human")
    .description("write the persona model as a page to read, redacted")
    .option("--out <file>", "where to write it", "HUMAN.md")
    .option("--raw", RAW)
    .action(async (options) => (await import("./export.js")).exportHuman(options));

  program
    .command("mcp")
    .description("serve the persona model to an MCP client over stdio, read-only and redacted")
    .action(async () => (await import("./mcp.js")).serveMcp());
}
