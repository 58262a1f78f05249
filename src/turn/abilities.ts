import { characterIn } from "../character/character.js";
import type { Conversation } from "../inbox/conversations.js";
import { speechLines } from "../speech/lines.js";
import { stageLines } from "../stage/lines.js";
import { stickerLines } from "../stickers/choose.js";
import type { Tx } from "../store/transaction.js";

/** What a turn can do here besides writing, as lines for its prompt. */
export async function abilitiesIn(tx: Tx, conversation: Conversation): Promise<string[]> {
  const character = characterIn(tx, conversation);
  return [
    ...(await stickerLines(tx, conversation)),
    ...(await speechLines(tx, conversation, character)),
    ...stageLines(tx.settings, conversation, character),
  ];
}
