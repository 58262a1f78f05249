import type { SpeechPolicy } from "../character/definition.js";
import { DAY, SECOND } from "../clock.js";
import type { Tx } from "../store/transaction.js";
import { type CodedText, defineTexts, t } from "../text.js";

const TEXTS = defineTexts("speech", {
  off: t("语音没有开启", "speech is off"),
  tooLong: t("太长，不适合念出来", "it is too long to be spoken"),
  unpronounceable: t("没有能念的内容", "it has nothing to pronounce"),
  tooSoon: t("离上一条语音太近", "the last voice message is too recent"),
});

/** Why the policy does not let these words go out as a voice message now, or null if it does. */
export async function barOnSpeech(
  tx: Tx,
  policy: SpeechPolicy,
  conversation: string,
  text: string,
): Promise<CodedText | null> {
  if (!policy.enabled) return TEXTS.off;
  if ([...text].length > policy.maxCharacters) return TEXTS.tooLong;
  if (!/[\p{L}\p{N}]/u.test(text)) return TEXTS.unpronounceable;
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
  return recent ? TEXTS.tooSoon : null;
}
