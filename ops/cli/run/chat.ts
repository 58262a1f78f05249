import { join } from "node:path";
import { createInterface } from "node:readline";
import { createModel } from "../../../adapters/model/client.js";
import { lockHome } from "../../../adapters/sqlite/home-lock.js";
import { systemClock, t, UserError } from "../../../src/base/index.js";
import { getLife } from "../../../src/chat/index.js";
import { clockOf, engineOf, inHome, isRunning, SILENT } from "../../home/home.js";
import { printError } from "../../home/language.js";
import { KnowledgeFolder } from "../../parts/knowledge/folder.js";
import { openTerminal, type Terminal } from "../terminal/lines.js";
import { noModel } from "../terminal/printing.js";
import { stopRequested } from "../terminal/stopping.js";

const CHAT = { kind: "private", peer: "you" } as const;

export function chat(): Promise<void> {
  return inHome(async (home) => {
    if (!home.config.model.main)
      throw new UserError(noModel(home.config), t('也可以试试 "npm run demo"。', 'Or try "npm run demo".'));
    const lock = lockHome(join(home.folder, "chat.lock"), "exclusive", 0);
    if (!lock)
      throw new UserError(
        t(
          "另一个终端正在和这个角色聊天。请先关掉它。",
          "Another terminal is chatting with this persona. Close it first.",
        ),
      );
    const ports = {
      engine: engineOf(home),
      clock: clockOf(home.store),
      log: SILENT,
      connectors: home.config.connectors,
    };
    if (!isRunning(home.folder)) await new KnowledgeFolder(home.folder, ports).sync();
    const model = createModel(home.config.model, { clock: systemClock });
    const terminal = await openTerminal(home, model);
    printError(
      t(
        `正在和${terminal.nameIn(CHAT)}聊天，对方可能选择不回。模型调用会计费。按 Ctrl-C 退出。`,
        `Talking to ${terminal.nameIn(CHAT)}, who may choose not to answer. Calls are billed. Ctrl-C leaves.`,
      ),
    );
    if ((await getLife(home.store)).sleptAt !== null)
      printError(
        t(
          '它在睡觉，你的消息会先等着。运行 "wake" 可以叫醒它。',
          'It is asleep, so your messages will wait. "wake" ends that.',
        ),
      );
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
