import { BUBBLE_STATES, type BubbleState, listBubbles, readableOf, trailOf } from "../../src/outbox/bubbles.js";
import { resolveBubble, type Verdict } from "../../src/outbox/resolve.js";
import { inHome, transactionsOf } from "../home.js";
import { printable, stamp } from "./printing.js";

export function list(state: BubbleState | "all", { limit, json }: { limit: number; json?: boolean }): Promise<void> {
  return inHome(async ({ store, config }) => {
    const bubbles = (await listBubbles(store, state === "all" ? BUBBLE_STATES : [state], limit)).map((bubble) => {
      const { id, conversation, createdAt, platformId } = bubble;
      const text = readableOf(bubble);
      return { id, conversation, state: bubble.state, text, createdAt, platformId, trail: trailOf(bubble) };
    });
    if (json) return console.log(JSON.stringify(bubbles, null, 2));
    if (bubbles.length === 0) return console.log(state === "all" ? "The outbox is empty." : `No bubble is ${state}.`);
    for (const bubble of bubbles) {
      console.log(`${bubble.id}  ${bubble.state}  ${bubble.conversation}  ${printable(JSON.stringify(bubble.text))}`);
      for (const step of bubble.trail)
        console.log(`    ${stamp(step.at, config)}  ${step.state}: ${printable(step.why)}`);
    }
    if (state === "unknown")
      console.log('\nLook in the chat, then run "outbox resolve NUMBER delivered", "drop" or "resend".');
  });
}

const DONE: Record<Verdict, string> = {
  delivered: "is marked as delivered",
  drop: "is given up",
  resend: "will be sent again, if the bridge is online before outbox.deadlineMinutes have passed",
};

export function resolve(id: number, verdict: Verdict): Promise<void> {
  return inHome(async (home) => {
    await transactionsOf(home).run((tx) => resolveBubble(tx, id, verdict));
    console.log(`Bubble ${id} ${DONE[verdict]}.`);
  });
}
