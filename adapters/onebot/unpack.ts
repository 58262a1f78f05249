import { z } from "zod";
import type { MediaKind } from "../../src/base/index.js";
import type { Media } from "../../src/ports/index.js";
import { lenient, toLine } from "./fields.js";
import { dataOf, isUnsupported, type Link } from "./link.js";
import { expandForward } from "./segments.js";

const MAX_TRANSCRIPT = 1000;
/** NapCat's name for QQ's own transcript, then LLOneBot's. */
const TRANSCRIBERS = ["fetch_ptt_text", "voice_msg_to_text"];

const transcript = z.object({ text: z.string() });
/** The answer also names a path on the implementation's disk, which is never opened. */
const recording = z.object({ base64: z.string().min(1) });
const forward = z.object({ messages: lenient(z.array(z.unknown())), message: lenient(z.array(z.unknown())) });

/** A forward's handle is its id. A voice message's is the message's id, a space and the name of its file. */
export async function unpack(link: Link, media: MediaKind, handle: string): Promise<{ text: string } | Media | null> {
  if (media === "voice") return hear(link, handle);
  const answer = await link.call({ action: "get_forward_msg", params: { id: handle, message_id: handle } });
  const rows = forward.safeParse(dataOf(answer)).data;
  const text = expandForward(rows?.messages ?? rows?.message);
  return text ? { text } : null;
}

async function hear(link: Link, handle: string): Promise<{ text: string } | Media | null> {
  const [id, ...file] = handle.split(" ");
  for (const action of TRANSCRIBERS) {
    const answer = await link.call({ action, params: { message_id: id } });
    const text = toLine(transcript.safeParse(dataOf(answer)).data?.text ?? "", MAX_TRANSCRIPT);
    if (text) return { text };
    if (!isUnsupported(answer)) break;
  }
  // QQ's own format is SILK, which no transcription endpoint takes.
  const answer = await link.call({ action: "get_record", params: { file: file.join(" "), out_format: "mp3" } });
  const audio = recording.safeParse(dataOf(answer)).data;
  return audio ? { bytes: Buffer.from(audio.base64, "base64"), type: "audio/mpeg" } : null;
}
