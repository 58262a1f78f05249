import { setTimeout as pause } from "node:timers/promises";
import { TerminalConnector } from "../../../adapters/terminal/connector.js";
import { both } from "../../../config/wording.js";
import { MINUTE } from "../../../src/base/index.js";
import { characterIn, conversationId } from "../../../src/chat/index.js";
import type { Chat, Model } from "../../../src/ports/index.js";
import { isBusy } from "../../../src/store/index.js";
import { clockOf, engineOf, type Home } from "../../home/home.js";
import { print } from "../../home/language.js";
import { createLog } from "../../home/logger.js";

export interface Terminal extends Pick<TerminalConnector, "type"> {
  /** What the persona is called in a chat. */
  nameIn(chat: Chat): string;
  /** Resolves once all that was typed has been answered, let pass, failed or held up. */
  settled(): Promise<void>;
  close(): Promise<void>;
}

/** Runs the whole pipeline for the terminal's conversations alone, so that it can run beside the bridge. */
export async function openTerminal(home: Home, model: Model): Promise<Terminal> {
  const { store, settings } = home;
  const clock = clockOf(store);
  const nameIn = (chat: Chat): string =>
    characterIn({ settings, now: clock.now() }, { id: conversationId(connector.id, chat), connector: connector.id })
      .name;
  const connector: TerminalConnector = new TerminalConnector(clock, ({ chat, text }) =>
    print(both`${nameIn(chat)}: ${text}`),
  );
  const engine = engineOf(home, {
    model,
    connectors: [connector],
    log: await createLog("warn", true),
    soleName: connector.id,
    role: { kind: "helper", jobs: ["decide"] },
  });
  await engine.open();
  return {
    type: (typed) => connector.type(typed),
    nameIn,
    async settled() {
      while (await isBusy(store, connector.id, ["decide", "outbox"], clock.now() + MINUTE))
        await pause(50, undefined, { ref: false });
    },
    close: () => engine.close(),
  };
}
