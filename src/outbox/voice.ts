import { DAY, SECOND } from "../base/clock.js";
import { type CodedText, defineTexts, type Fault, type Text, t } from "../base/text.js";
import { closeCall, type OpenCall, openIfAllowed } from "../model/calls.js";
import type { SpeechPolicy } from "../ports/character.js";
import type { Media } from "../ports/senses.js";
import type { Utterance, Voice, Voices } from "../ports/speech.js";
import { raiseAlert } from "../store/alerts.js";
import { StoreUnavailable } from "../store/faults.js";
import type { Transactions, Tx } from "../store/transaction.js";

const TEXTS = defineTexts("speech", {
  failed: (voice: string, problem: Text) =>
    t(`音色“${voice}”合成失败。${problem.zh}`, `The voice "${voice}" could not speak. ${problem}`),
  noPreset: t("没有这个预设。", "There is no such preset."),
  noPresetFix: t("请把它加到 speech.voices，然后重启。", "Add it to speech.voices, and restart."),
  off: t("语音没有开启", "speech is off"),
  tooLong: t("太长，不适合念出来", "it is too long to be spoken"),
  unpronounceable: t("没有能念的内容", "it has nothing to pronounce"),
  tooSoon: t("离上一条语音太近", "the last voice message is too recent"),
});

/** Null if synthesis failed, was silent or is over a cap, or the store cannot record it. */
export async function speak(
  transactions: Pick<Transactions, "run" | "runWithRetry">,
  { presets }: Voices,
  utterance: Utterance,
  signal: AbortSignal,
): Promise<Media | null> {
  const voice = presets.get(utterance.voice);
  try {
    const call = await transactions.run((tx) => openSpeech(tx, voice, utterance));
    if (!call || !voice) return null;
    const result = await voice.say(utterance.text, utterance.emotion, signal);
    const failure = "failure" in result ? result.failure : null;
    await transactions.runWithRetry(async (tx) => {
      await closeCall(tx, call, { status: result.status, usage: null }, failure);
      // A lock-out has raised an alert of its own.
      if (failure && failure.kind !== "locked_out" && !signal.aborted) await complain(tx, utterance, failure);
    }, signal);
    return "audio" in result ? result.audio : null;
  } catch (error) {
    if (error instanceof StoreUnavailable) return null;
    throw error;
  }
}

/** Text will do, so speech is among the first things to stop as the day's budget runs low. */
async function openSpeech(tx: Tx, voice: Voice | undefined, utterance: Utterance): Promise<OpenCall | null> {
  if (!voice) {
    await complain(tx, utterance, { problem: TEXTS.noPreset, fix: TEXTS.noPresetFix });
    return null;
  }
  const { endpoint } = voice;
  const { conversation, text } = utterance;
  const call = { purpose: "speech", conversation, priority: "unprompted", endpoint, inputTokens: text.length } as const;
  return openIfAllowed(tx, call);
}

/** The operator is told once a day, however often an engine comes and goes. */
function complain(tx: Tx, { voice }: Utterance, { problem, fix }: Fault): Promise<void> {
  tx.log("info", { voice }, `Speech failed. ${problem}`);
  const alert = { cause: `speech:${voice}`, problem: TEXTS.failed(voice, problem), fix };
  return raiseAlert(tx, alert, tx.now + DAY);
}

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
