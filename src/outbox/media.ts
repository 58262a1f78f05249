import { type CodedText, defineTexts, isText, type Text, t } from "../base/text.js";
import { characterIn } from "../chat/character.js";
import { takes } from "../chat/connectors.js";
import type { Conversation } from "../chat/conversations.js";
import type { Outgoing } from "../ports/connector.js";
import type { Media } from "../ports/senses.js";
import type { Utterance, Voices } from "../ports/speech.js";
import type { Tx } from "../store/transaction.js";
import { finishWork, renewLease } from "../store/work.js";
import { type Bubble, findBubble, moveBubble, trailOf } from "./bubbles.js";
import { findRecording, saveRecording } from "./recordings.js";
import { barOnSpeech } from "./voice.js";

const TEXTS = defineTexts("media", {
  asked: t("已请求合成语音，合成不了就改发文字", "speech was asked for; without it, it goes as text"),
  ready: t("语音已合成", "its speech is ready"),
  asText: (why: Text) => t(`改发文字：${why.zh}`, `it goes as text: ${why}`),
  noVoice: t("没有设置音色", "no voice is set"),
  notTaken: t("平台不支持语音", "the platform takes no voice"),
  tooLate: t("快过时效了", "its deadline is too near"),
  noSticker: t("这个表情包已不可用", "its sticker is no longer to be had"),
});

/** A voice bubble that has yet to be synthesised. */
export interface ToRecord {
  bubble: number;
  utterance: Utterance;
  voices: Voices;
}

/** Whatever came of it, the call may have been billed. */
export function wasSpeechAsked(bubble: Bubble): boolean {
  return trailOf(bubble).some(({ why }) => isText(why, TEXTS.asked));
}

/** What a pending bubble goes out as: no `media` means text. Null if it has been cancelled for want of its sticker. */
export async function prepareMedia(
  tx: Tx,
  conversation: Conversation,
  bubble: Bubble,
  voices: Voices | undefined,
): Promise<Pick<Outgoing, "media"> | ToRecord | null> {
  if (bubble.voice) return prepareVoice(tx, conversation, bubble, voices);
  if (bubble.sticker === null) return {};
  const pictures = tx.features.find((feature) => feature.pictures)?.pictures;
  const picture = (await takes(tx, conversation, "sticker")) && (await pictures?.read(tx, bubble.sticker));
  if (picture) return { media: { ...picture, kind: "sticker" } };
  await moveBubble(tx, bubble, "cancelled", TEXTS.noSticker);
  return null;
}

export function goAsText(tx: Tx, bubble: Bubble, why: CodedText): Promise<void> {
  return moveBubble(tx, bubble, "pending", TEXTS.asText(why), { voice: 0 });
}

async function prepareVoice(
  tx: Tx,
  conversation: Conversation,
  bubble: Bubble,
  voices: Voices | undefined,
): Promise<Pick<Outgoing, "media"> | ToRecord> {
  const asText = async (why: CodedText): Promise<object> => {
    await goAsText(tx, bubble, why);
    return {};
  };
  const { id, text, emotion, deadline } = bubble;
  const { voice, speech } = characterIn(tx, conversation);
  if (!voices || voice === null) return asText(TEXTS.noVoice);
  if (!(await takes(tx, conversation, "voice"))) return asText(TEXTS.notTaken);
  const bar = await barOnSpeech(tx, speech, conversation.id, text);
  if (bar) return asText(bar);
  const recording = await findRecording(tx, id);
  if (recording) return { media: { ...recording, kind: "voice" } };
  if (deadline <= tx.now + (voices.presets.get(voice)?.timeoutMs ?? 0)) return asText(TEXTS.tooLate);
  // It is text until its audio is stored, so neither a failure nor a crash leads to a second call.
  await moveBubble(tx, bubble, "pending", TEXTS.asked, { voice: 0 });
  const utterance = { conversation: conversation.id, text, voice, emotion: emotion ?? undefined };
  return { bubble: id, utterance, voices };
}

/** Ends the job that synthesised. The next one asks afresh whether the bubble may go, as time has passed. */
export async function keepSpeech(tx: Tx, key: string, id: number, audio: Media | null): Promise<void> {
  if (!(await renewLease(tx, "outbox", key))) return;
  const bubble = await findBubble(tx, id);
  if (audio && bubble?.state === "pending") {
    await saveRecording(tx, id, audio);
    await moveBubble(tx, bubble, "pending", TEXTS.ready, { voice: 1 });
  }
  await finishWork(tx, "outbox", key, { at: tx.now });
}
