import { createWebhook } from "../../adapters/webhook/webhook.js";
import { tellOwners } from "../../src/alerts/tell.js";
import { setMuted } from "../../src/life/proactive.js";
import { wakeExplicitly } from "../../src/life/sleep.js";
import { inHome, isRunning, transactionsOf } from "../home.js";

// A running bridge reads these from the store before each turn and each send, so they hold once they are written.

export function wake(): Promise<void> {
  return inHome(
    async (home) => {
      console.log((await transactionsOf(home).run(wakeExplicitly)) ? "Woken." : "Already awake.");
    },
    { evenIfInvalid: true },
  );
}

export function mute(isMuted: boolean): Promise<void> {
  return inHome(
    async (home) => {
      await transactionsOf(home).run((tx) => setMuted(tx, isMuted));
      console.log(isMuted ? "Muted: the persona writes first to nobody, and replies as usual." : "Unmuted.");
    },
    { evenIfInvalid: true },
  );
}

export function testAlerts(): Promise<void> {
  return inHome(async (home) => {
    const { alerts, owners, persona } = home.config;
    const text = "这是一条测试告警 / This is a test alert.";
    const failure = await (alerts.webhook &&
      createWebhook(alerts.webhook).post({ title: `persona-bridge: ${persona.name}`, text }));
    const told = isRunning(home.folder) ? await transactionsOf(home).run((tx) => tellOwners(tx, text)) : 0;
    console.log(
      `Webhook: ${alerts.webhook ? (failure ?? "sent.") : "none is set, so a logged-out account cannot reach you. See alerts.webhook."}`,
    );
    const unreached = owners.length === 0 ? "none is set. See owners." : "not reached, as no account is online.";
    console.log(`Owners: ${told > 0 ? `${told} in the outbox.` : unreached}`);
    if (failure || (!alerts.webhook && told === 0)) process.exitCode = 1;
  });
}
