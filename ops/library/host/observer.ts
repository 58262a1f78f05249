import { readText } from "../../../src/base/index.js";
import type { Announcement, Observer } from "./announcements.js";
import { attempt, type Link, report } from "./link.js";
import type { Decision } from "./port.js";
import { describeTurn } from "./turns.js";

/** A host's callbacks, as an observer. One that throws is offered the same thing again at the next `open`. */
export function hostObserver(link: Link): Observer {
  const { host, run } = link;

  async function tell(id: number, announcement: Announcement): Promise<boolean> {
    if (announcement.kind === "wake") {
      const answer = await host.onWake?.({ wakeId: String(id), groups: announcement.groups });
      return Object(answer).status !== "queued";
    }
    const { turn, context } = await run((tx) => describeTurn(tx, announcement.turn));
    if (announcement.kind === "failure")
      report(link, new Error(`Turn ${turn.id} failed. ${readText(turn.problem)} ${readText(turn.fix)}`));
    const decision: Decision = JSON.parse(turn.decision ?? "{}");
    const about = { ...context, decisionId: String(turn.id) };
    if (announcement.kind === "decision") await host.onDecision?.(decision, about);
    if (announcement.kind === "identity" && decision.identityPlan)
      await host.onIdentity?.(decision.identityPlan, about);
    return true;
  }

  return async (id, announcement, signal) => (await attempt(link, () => tell(id, announcement), signal)) ?? false;
}
