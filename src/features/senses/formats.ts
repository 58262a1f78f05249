import { defineTexts, t } from "../../base/text.js";
import type { Media, Unread } from "../../ports/senses.js";

const TEXTS = defineTexts("senses", {
  tooLarge: (maxMegabytes: number) =>
    t(
      `它超过了 ${maxMegabytes} MB（senses.maxMegabytes）。`,
      `It is larger than ${maxMegabytes} MB (senses.maxMegabytes).`,
    ),
  notPicture: t("它不是 PNG、JPEG、GIF 或 WebP 图片。", "It is not a PNG, JPEG, GIF or WebP picture."),
  notAudio: t("它不是 WAV、MP3、Ogg 或 FLAC 音频。", "It is not WAV, MP3, Ogg or FLAC audio."),
});

/** What model endpoints take, by a file's first bytes in hex. */
const SIGNATURES: Record<string, RegExp> = {
  "image/png": /^89504e47/,
  "image/jpeg": /^ffd8ff/,
  "image/gif": /^47494638/,
  "image/webp": /^52494646.{8}57454250/,
  "audio/wav": /^52494646.{8}57415645/,
  "audio/mpeg": /^(494433|fff[23ab])/,
  "audio/ogg": /^4f676753/,
  "audio/flac": /^664c6143/,
};

export const MEGABYTE = 1024 * 1024;

export function tooLarge(maxMegabytes: number): Unread {
  return { problem: TEXTS.tooLarge(maxMegabytes) };
}

/** Goes by the bytes, since servers mislabel files, and an expired link can answer with a page. */
export function toMedia(bytes: Uint8Array, family: "image" | "audio", maxMegabytes: number): Media | Unread {
  if (bytes.length > maxMegabytes * MEGABYTE) return tooLarge(maxMegabytes);
  const head = Buffer.from(bytes.subarray(0, 12)).toString("hex");
  const type = Object.keys(SIGNATURES).find((it) => it.startsWith(family) && SIGNATURES[it]?.test(head));
  return type ? { bytes, type } : { problem: family === "image" ? TEXTS.notPicture : TEXTS.notAudio };
}
