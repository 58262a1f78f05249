import type { SpeechPolicy } from "../character/character.js";
import { DAY, SECOND } from "../clock.js";
import type { Tx } from "../store/transaction.js";

/** Why the policy does not let these words go out as a voice message now, or null if it does. */
export async function barOnSpeech(
  tx: Tx,
  policy: SpeechPolicy,
  conversation: string,
  text: string,
): Promise<string | null> {
  if (!policy.enabled) return "speech is off";
  if ([...text].length > policy.maxCharacters) return "it is too long to be spoken";
  if (!/[\p{L}\p{N}]/u.test(text)) return "it has nothing to pronounce";
  const since = tx.now - Math.round(policy.minIntervalSeconds * SECOND);
  const recent = await tx.db
    .selectFrom("bubbles")
    .select("id")
    .where("conversation", "=", conversation)
    .where("createdAt", ">=", since - DAY)
    .where("voice", "=", 1)
    .where("state", "in", ["delivered", "unknown"])
    .where("submittedAt", ">", since)
    .limit(1)
    .executeTakeFirst();
  return recent ? "the last voice message is too recent" : null;
}
