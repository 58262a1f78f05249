// The persona inside another program. Run it with: node docs/examples/embed.mjs FILE
import { PersonaRuntime } from "persona-bridge";

let now = Date.UTC(2026, 4, 12, 1);

const runtime = new PersonaRuntime({
  file: process.argv[2] ?? "example.db",
  config: { persona: { name: "Mint", language: "en" }, turn: { settleMs: 0 }, pacing: false },
  clock: () => now,
  autoSchedule: false,
  host: {
    // A real host would hand `request.messages` to its agent. This one's decisions are written beforehand.
    requestDecision(request) {
      if (request.reasons.includes("check")) return { decision: { say: ["so how did it go"] } };
      return { decision: { say: ["good luck"], nextCheckAt: "+3h", note: "ask about the exam" } };
    },
    deliver({ deliveryId, target, text }) {
      console.log(`${new Date(now).toISOString().slice(11, 16)} to ${target.peer}: ${text}`);
      return { status: "delivered", receiptId: deliveryId };
    },
    onError: console.error,
  },
});

await runtime.open();
await runtime.accept({ id: "1", speaker: { id: "user-1" }, text: "off to my exam" });
await runtime.idle();

now += 3 * 60 * 60 * 1000;
await runtime.handleDue();
await runtime.close();
