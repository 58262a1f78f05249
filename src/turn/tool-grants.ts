import { type Trigger, triggerOf } from "../chat/schedule.js";
import { rulesOf } from "../hooks/feature.js";
import type { Tool } from "../hooks/tool.js";
import type { TurnKind } from "../ports/model.js";
import type { Settings } from "../ports/settings.js";
import type { Tx } from "../store/transaction.js";

export interface Grantee {
  kind: TurnKind;
  triggers: readonly Trigger[];
  hasPending: boolean;
}

function grantNameOf(tx: Pick<Tx, "features">, { kind, triggers, hasPending }: Grantee): keyof Settings["tools"] {
  if (kind === "visitor" || (kind === "owner" && triggerOf(triggers, "visit") && !hasPending)) return "visitor";
  return rulesOf(tx, triggers).find(({ grant }) => grant)?.grant ?? kind;
}

/** The one authority on what a turn may run. It is asked for the prompt, and again when each tool is about to run. */
export function grantedTo(tx: Pick<Tx, "settings" | "features">, grantee: Grantee, tools: readonly Tool[]): Tool[] {
  const name = grantNameOf(tx, grantee);
  const covers = (pattern: string, tool: string): boolean =>
    pattern.endsWith("*") ? tool.startsWith(pattern.slice(0, -1)) : tool === pattern;
  return tools.filter((tool) => {
    if (tool.onlyWith) return triggerOf(grantee.triggers, tool.onlyWith) !== undefined;
    if (tool.isForAllChats) return grantee.kind !== "self";
    return (
      !(tool.isPrivileged && name === "visitor") &&
      tx.settings.tools[name].some((pattern) => covers(pattern, tool.name))
    );
  });
}
