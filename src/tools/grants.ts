import type { TurnKind } from "../model/port.js";
import { type Cue, cueOf } from "../plans/agenda.js";
import type { Settings } from "../settings.js";
import type { Tool } from "./tool.js";

export const ANSWER_REQUEST = "account.answer_friend_request";

export interface Grantee {
  kind: TurnKind;
  cues: readonly Cue[];
  hasPending: boolean;
}

function grantNameOf({ kind, cues, hasPending }: Grantee): keyof Settings["tools"] {
  if (kind === "self") return cueOf(cues, "personal") ? "personal" : "self";
  if (kind === "visitor" || (cueOf(cues, "visit") && !hasPending)) return "visitor";
  return cueOf(cues, "task") ? "work" : "owner";
}

/** The one authority on what a turn may run. It is asked for the prompt, and again when each tool is about to run. */
export function grantedTo(grantee: Grantee, { tools: grants }: Settings, tools: readonly Tool[]): Tool[] {
  const name = grantNameOf(grantee);
  const covers = (pattern: string, tool: string): boolean =>
    pattern.endsWith("*") ? tool.startsWith(pattern.slice(0, -1)) : tool === pattern;
  return tools.filter((tool) => {
    if (tool.name === ANSWER_REQUEST) return cueOf(grantee.cues, "request") !== undefined;
    return !(tool.isPrivileged && name === "visitor") && grants[name].some((pattern) => covers(pattern, tool.name));
  });
}
