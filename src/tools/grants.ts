import { rulesOf } from "../hooks/feature.js";
import type { TurnKind } from "../model/port.js";
import { type Cue, cueOf } from "../plans/agenda.js";
import type { Settings } from "../settings.js";
import type { Tx } from "../store/transaction.js";
import type { Tool } from "./tool.js";

export interface Grantee {
  kind: TurnKind;
  cues: readonly Cue[];
  hasPending: boolean;
}

function grantNameOf(tx: Tx, { kind, cues, hasPending }: Grantee): keyof Settings["tools"] {
  if (kind === "visitor" || (kind === "owner" && cueOf(cues, "visit") && !hasPending)) return "visitor";
  return rulesOf(tx, cues).find(({ grant }) => grant)?.grant ?? kind;
}

/** The one authority on what a turn may run. It is asked for the prompt, and again when each tool is about to run. */
export function grantedTo(tx: Tx, grantee: Grantee, tools: readonly Tool[]): Tool[] {
  const name = grantNameOf(tx, grantee);
  const covers = (pattern: string, tool: string): boolean =>
    pattern.endsWith("*") ? tool.startsWith(pattern.slice(0, -1)) : tool === pattern;
  return tools.filter((tool) => {
    if (tool.onlyWith) return cueOf(grantee.cues, tool.onlyWith) !== undefined;
    return (
      !(tool.isPrivileged && name === "visitor") &&
      tx.settings.tools[name].some((pattern) => covers(pattern, tool.name))
    );
  });
}
