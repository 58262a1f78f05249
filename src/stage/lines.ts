import type { Conversation } from "../inbox/conversations.js";
import type { Avatar } from "./avatar.js";

declare module "../settings.js" {
  interface Settings {
    stage?: StageSettings;
  }
}

export interface StageSettings {
  conversations: readonly string[];
  /** By id. */
  avatars: Readonly<Record<string, Avatar>>;
}

export const PUBLIC_KINDS: readonly Conversation["kind"][] = ["live", "group", "comments"];

/** Whatever the settings list, a private chat is never staged. */
export function isStaged(stage: StageSettings, { id, kind }: Pick<Conversation, "id" | "kind">): boolean {
  return PUBLIC_KINDS.includes(kind) && stage.conversations.includes(id);
}
