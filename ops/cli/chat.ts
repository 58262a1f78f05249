import { join } from "node:path";
import { createInterface } from "node:readline";
import { createModel } from "../../adapters/model/client.js";
import { lockHome } from "../../adapters/sqlite/home-lock.js";
import { systemClock } from "../../src/clock.js";
import { getLife } from "../../src/life/life.js";
import { UserError } from "../../src/user-error.js";
import { inHome } from "../home.js";
import { modelFix } from "./printing.js";
import { stopRequested } from "./stopping.js";
import { openTerminal, type Terminal } from "./terminal.js";

const CHAT = { kind: "private", peer: "you" } as const;

export function chat(): Promise<void> {
  return inHome(async (home) => {
    if (!home.config.model.main)
      throw new UserError(`No model is set. ${modelFix(home.config)} Or try "npm run demo".`);
    const lock = lockHome(join(home.folder, "chat.lock"), "exclusive", 0);
    if (!lock) throw new UserError("Another terminal is chatting with this persona. Close it first.");
    const model = createModel(home.config.model, { clock: systemClock });
    const terminal = await openTerminal(home, model);
    console.error(
      `Talking to ${terminal.nameIn(CHAT)}, who may choose not to answer. Calls are billed. Ctrl-C leaves.`,
    );
    if ((await getLife(home.store)).sleptAt !== null)
      console.error('It is asleep, so your messages will wait. "wake" ends that.');
    try {
      await converse(terminal);
    } finally {
      await terminal.close();
      await model.close();
      lock.release();
    }
  });
}

/** At the end of piped input, the answers are waited for. */
async function converse(terminal: Terminal): Promise<void> {
  const stopped = stopRequested();
  const lines = createInterface({ input: process.stdin });
  void stopped.then(() => lines.close());
  for await (const line of lines) {
    if (line.trim()) await terminal.type({ chat: CHAT, speaker: "you", text: line.trim() });
  }
  await Promise.race([stopped, terminal.settled()]);
}
