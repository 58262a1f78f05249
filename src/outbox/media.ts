import { characterIn } from "../character/character.js";
import { takes } from "../connector/connectors.js";
import type { Outgoing } from "../connector/port.js";
import type { Conversation } from "../inbox/conversations.js";
import type { Media } from "../senses/port.js";
import { barOnSpeech } from "../speech/policy.js";
import type { Utterance, Voices } from "../speech/port.js";
import { stickerMedia } from "../stickers/choose.js";
import type { Tx } from "../store/transaction.js";
import { finish, renew } from "../work/rows.js";
import { type Bubble, findBubble, move, trailOf } from "./bubbles.js";
import { findRecording, saveRecording } from "./recordings.js";

/** A voice bubble that has yet to be synthesised. */
export interface ToRecord {
  bubble: number;
  utterance: Utterance;
  voices: Voices;
}

const ASKED = "speech was asked for; without it, it goes as text";

/** Whatever came of it, the call may have been billed. */
export function wasSpeechAsked(bubble: Bubble): boolean {
  return trailOf(bubble).some(({ why }) => why === ASKED);
}

/** What a pending bubble goes out as: no `media` means text. Null if it has been cancelled for want of its sticker. */
export async function prepare(
  tx: Tx,
  conversation: Conversation,
  bubble: Bubble,
  voices: Voices | undefined,
): Promise<Pick<Outgoing, "media"> | ToRecord | null> {
  if (bubble.voice) return prepareVoice(tx, conversation, bubble, voices);
  if (bubble.sticker === null) return {};
  const picture = (await takes(tx, conversation, "sticker")) && (await stickerMedia(tx, bubble.sticker));
  if (picture) return { media: { ...picture, kind: "sticker" } };
  await move(tx, bubble, "cancelled", "its sticker is no longer to be had");
  return null;
}

async function prepareVoice(
  tx: Tx,
  conversation: Conversation,
  bubble: Bubble,
  voices: Voices | undefined,
): Promise<Pick<Outgoing, "media"> | ToRecord> {
  const asText = async (why: string): Promise<object> => {
    await move(tx, bubble, "pending", `it goes as text: ${why}`, { voice: 0 });
    return {};
  };
  const { id, text, emotion, deadline } = bubble;
  const { voice, speech } = characterIn(tx, conversation);
  if (!voices || voice === null) return asText("no voice is set");
  if (!(await takes(tx, conversation, "voice"))) return asText("the platform takes no voice");
  const bar = await barOnSpeech(tx, speech, conversation.id, text);
  if (bar) return asText(bar);
  const recording = await findRecording(tx, id);
  if (recording) return { media: { ...recording, kind: "voice" } };
  if (deadline <= tx.now + (voices.presets.get(voice)?.timeoutMs ?? 0)) return asText("its deadline is too near");
  // It is text until its audio is stored, so neither a failure nor a crash leads to a second call.
  await move(tx, bubble, "pending", ASKED, { voice: 0 });
  const utterance = { conversation: conversation.id, text, voice, emotion: emotion ?? undefined };
  return { bubble: id, utterance, voices };
}

/** Ends the job that synthesised. The next one asks afresh whether the bubble may go, as time has passed. */
export async function keepSpeech(tx: Tx, key: string, id: number, audio: Media | null): Promise<void> {
  if (!(await renew(tx, "outbox", key))) return;
  const bubble = await findBubble(tx, id);
  if (audio && bubble?.state === "pending") {
    await saveRecording(tx, id, audio);
    await move(tx, bubble, "pending", "its speech is ready", { voice: 1 });
  }
  await finish(tx, "outbox", key, { at: tx.now });
}
