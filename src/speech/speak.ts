import { raise } from "../alerts/alerts.js";
import { DAY } from "../clock.js";
import { closeCall, type OpenCall, openIfAllowed } from "../model/calls.js";
import type { Media } from "../senses/port.js";
import { StoreUnavailable } from "../store/store.js";
import type { Transactions, Tx } from "../store/transaction.js";
import { defineTexts, type Fault, type Text, t } from "../text.js";
import type { Utterance, Voice, Voices } from "./port.js";

const TEXTS = defineTexts("speech", {
  failed: (voice: string, problem: Text) =>
    t(`音色“${voice}”合成失败。${problem.zh}`, `The voice "${voice}" could not speak. ${problem}`),
  noPreset: t("没有这个预设。", "There is no such preset."),
  noPresetFix: t("请把它加到 speech.voices，然后重启。", "Add it to speech.voices, and restart."),
});

/** Null if synthesis failed, was silent or is over a cap, or the store cannot record it. */
export async function speak(
  transactions: Pick<Transactions, "run" | "insist">,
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
    await transactions.insist(async (tx) => {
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
  const call = { purpose: "speech", conversation, standing: "unprompted", endpoint, inputTokens: text.length } as const;
  return openIfAllowed(tx, call);
}

/** The operator is told once a day, however often an engine comes and goes. */
function complain(tx: Tx, { voice }: Utterance, { problem, fix }: Fault): Promise<void> {
  tx.log("info", { voice }, `Speech failed. ${problem}`);
  const alert = { cause: `speech:${voice}`, problem: TEXTS.failed(voice, problem), fix };
  return raise(tx, alert, tx.now + DAY);
}
