import type { Text } from "../base/text.js";
import type { ConnectorRow } from "../chat/connectors.js";
import { type Conversation, SELF } from "../chat/conversations.js";
import type { Words } from "../chat/decision.js";
import type { Message } from "../chat/messages.js";
import type { Acts } from "../ports/connector.js";
import type { Tx } from "../store/transaction.js";

/** Something small that the persona can do in a chat. The model gives it in `acts`, as an object with its name as a key. */
export interface ActRule {
  name: string;
  /** An example and what it does, for the prompt. */
  usage: Text;
  /** In one conversation. */
  perHour: number;
  /** The bubble that does it. Null if it cannot be done, as to a message that the turn was not shown. */
  read(given: Record<string, unknown>, targets: Targets): Words | null;
}

/** All that an act can be done to, or with. */
export interface Targets {
  now: number;
  conversation: Conversation;
  /** Those that the turn was shown and that still stand, oldest first. */
  messages: readonly Message[];
  faces: readonly string[];
}

/** The acts that the settings and the connector allow in a conversation, and the faces that go with them. */
export function actsIn(
  { settings, features }: Pick<Tx, "settings" | "features">,
  { kind }: Pick<Conversation, "kind">,
  connector: Pick<ConnectorRow, "acts"> | undefined,
): { rules: ActRule[]; faces: readonly string[] } {
  const able: Acts = settings.acts && connector ? JSON.parse(connector.acts) : {};
  const names = (kind !== SELF && able.in?.[kind]) || [];
  const rules = features.flatMap(({ acts = [] }) => acts).filter(({ name }) => names.includes(name));
  return { rules, faces: able.faces ?? [] };
}
