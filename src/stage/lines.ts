import type { Character } from "../character/character.js";
import type { Conversation } from "../inbox/conversations.js";
import type { Settings } from "../settings.js";

export type StageSettings = object;

export function stageLines(_settings: Settings, _conversation: Conversation, _character: Character): string[] {
  return [];
}
