import { Argument, type Command } from "commander";
import { BUBBLE_STATES } from "../../src/outbox/bubbles.js";
import { VERDICTS } from "../../src/outbox/resolve.js";
import { toNumber } from "./arguments.js";

export function addOutboxCommands(program: Command): void {
  const outbox = program.command("outbox").description("inspect and settle outgoing messages");
  outbox
    .command("list")
    .description("list the newest bubbles in a state")
    .addArgument(new Argument("[state]").choices([...BUBBLE_STATES, "all"]).default("unknown"))
    .option("--limit <count>", "the most to show", toNumber, 50)
    .option("--json", "print JSON")
    .action(async (state, options) => (await import("./outbox.js")).list(state, options));
  outbox
    .command("resolve")
    .description("settle an unknown bubble: it was delivered, drop it, or resend it at the risk of saying it twice")
    .argument("<bubble>", "its number", toNumber)
    .addArgument(new Argument("<verdict>").choices(VERDICTS))
    .action(async (id, verdict) => (await import("./outbox.js")).resolve(id, verdict));

  const turns = program.command("turns").description("inspect and retry failed turns");
  turns
    .command("list")
    .description("list the failed turns, each with its cause")
    .action(async () => (await import("./turns.js")).list());
  turns
    .command("retry")
    .description("call the model again for one failed turn, or for all, and resume paused models")
    .argument("[turn]", "its number", toNumber)
    .action(async (id) => (await import("./turns.js")).retry(id));
}
