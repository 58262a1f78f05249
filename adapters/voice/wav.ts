import { defineTexts, t } from "../../src/base/index.js";
import type { Synthesis } from "../../src/ports/index.js";
import { failed } from "./engine.js";
import type { Answer } from "./http.js";

const TEXTS = defineTexts("voice.wav", {
  notWav: t("返回的不是 WAV 音频。", "The answer is not WAV audio."),
  checkAddress: t("请检查引擎的地址，并确认它能输出 WAV。", "Check the engine's address, and that it offers WAV."),
  silent: t("音频没有声音。", "The audio is silent."),
  checkPreset: t("请检查预设的 reference 和 language。", "Check the preset's reference and language."),
});

/** Where the chunk of samples begins. */
function findData(wav: Buffer): number | undefined {
  if (wav.toString("latin1", 0, 4) !== "RIFF" || wav.toString("latin1", 8, 12) !== "WAVE") return undefined;
  for (let at = 12; at + 8 <= wav.length; ) {
    if (wav.toString("latin1", at, at + 4) === "data") return at;
    const size = wav.readUInt32LE(at + 4);
    at += 8 + size + (size % 2);
  }
  return undefined;
}

/** Judges an answer of success. WAV is always asked for, as silence shows in it without a decoder. */
export function toSynthesis({ status, body }: Answer): Synthesis {
  const data = findData(body);
  if (data === undefined) return failed("broken", TEXTS.notWav, TEXTS.checkAddress, status);
  // A server that streams writes its header before it knows the length.
  const samples = body.subarray(data + 8, data + 8 + (body.readUInt32LE(data + 4) || body.length));
  if (samples.every((byte) => byte === 0)) return failed("broken", TEXTS.silent, TEXTS.checkPreset, status);
  body.writeUInt32LE(body.length - 8, 4);
  body.writeUInt32LE(samples.length, data + 4);
  return { status, audio: { bytes: body, type: "audio/wav" } };
}
