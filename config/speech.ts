import { z } from "zod";
import { type Text, t, worded } from "../src/base/index.js";
import type { SpeechSettings } from "../src/features/speech/index.js";
import { addProblem } from "./problem.js";
import { secretSchema, urlSchema } from "./values.js";

const word = z.string().trim().min(1);
const timeoutSeconds = z.number().positive().max(300).default(30);
const LANGUAGES = "zh en ja ko yue auto auto_yue all_zh all_ja all_ko all_yue".split(" ");

function byName<Value extends z.ZodType>(value: Value): z.ZodRecord<z.ZodString, Value> {
  return z
    .record(z.string(), value)
    .refine((all) => Object.keys(all).every((name) => /^[\p{L}\p{N}_-]{1,32}$/u.test(name)), {
      error: worded(t("名字请用不超过 32 个文字、数字、- 或 _", "name each with up to 32 letters, digits, - or _")),
    });
}

const sovitsSchema = z.strictObject({
  type: z.literal("gpt-sovits"),
  url: urlSchema(/^https?$/, "http://127.0.0.1:9880").default("http://127.0.0.1:9880"),
  process: z
    .strictObject({ command: word, args: z.array(z.string()).default([]), folder: word.default(".") })
    .optional(),
  timeoutSeconds,
});

const openAiSchema = z.strictObject({
  type: z.literal("openai"),
  baseUrl: urlSchema(/^https?$/, "https://api.openai.com/v1"),
  apiKey: secretSchema.default(""),
  model: word,
  /** Per million characters. */
  price: z.number().nonnegative().optional(),
  proxy: urlSchema(/^https?$/, "http://127.0.0.1:7890").optional(),
  timeoutSeconds,
});

/** How to sound: a clip and its words for GPT-SoVITS, or a voice's name and a direction for the other kind. */
const referenceSchema = z.strictObject({
  audio: word.optional(),
  transcript: z.string().trim().default(""),
  language: z.enum(LANGUAGES).optional(),
  voice: word.optional(),
  instructions: word.optional(),
});

const presetSchema = z.strictObject({
  engine: word,
  reference: referenceSchema,
  emotions: byName(referenceSchema).default({}),
  language: z.enum(LANGUAGES).default("zh"),
  speed: z.number().min(0.25).max(4).default(1),
  gptWeights: word.optional(),
  sovitsWeights: word.optional(),
});

const sectionSchema = z.strictObject({
  engines: byName(z.discriminatedUnion("type", [sovitsSchema, openAiSchema])),
  voices: byName(presetSchema),
});

export type SpeechConfig = z.output<typeof sectionSchema>;

function checkPresets({ engines, voices }: SpeechConfig, context: z.RefinementCtx): void {
  for (const [id, { engine, reference, emotions }] of Object.entries(voices)) {
    const flaw = (message: Text, ...path: string[]): void => addProblem(context, ["voices", id, ...path], message);
    const type = engines[engine]?.type;
    if (!type) flaw(t("speech.engines 里没有这个引擎", "is not one of speech.engines"), "engine");
    if (type === "openai" && !reference.voice)
      flaw(
        t("还没有填，请照服务商的列表填写音色名称", "is missing; write the voice's name as the provider lists it"),
        "reference",
        "voice",
      );
    if (type !== "gpt-sovits") continue;
    const noClip = t(
      "还没有填，请填写一段 3 到 10 秒的音频的路径",
      "is missing; write the path of a clip that lasts 3 to 10 seconds",
    );
    if (!reference.audio) flaw(noClip, "reference", "audio");
    for (const [name, { audio }] of Object.entries(emotions)) if (!audio) flaw(noClip, "emotions", name, "audio");
  }
}

export const speechSchema = sectionSchema.superRefine(checkPresets).optional();

/** The part that the core may see. */
export function speechSettingsOf(speech: SpeechConfig | undefined): SpeechSettings | undefined {
  if (!speech) return undefined;
  const presets = Object.entries(speech.voices);
  return { emotions: Object.fromEntries(presets.map(([id, { emotions }]) => [id, Object.keys(emotions)])) };
}
