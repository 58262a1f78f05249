import type { Character } from "../character/character.js";
import type { Conversation } from "../inbox/conversations.js";
import type { Tx } from "../store/transaction.js";

export async function speechLines(_tx: Tx, _conversation: Conversation, _character: Character): Promise<string[]> {
  return [];
}
