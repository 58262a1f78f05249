import { z } from "zod";
import { t, worded } from "../src/base/index.js";
import type { SenseSettings } from "../src/features/senses/index.js";
import { type EndpointConfig, modelSchema, plainEndpointSchema, writtenSchema } from "./model.js";
import { addProblem, stock, textOf } from "./problem.js";

/** A sense takes nothing from the main model, whose provider seldom offers both. */
function standAlone(written: object, context: z.RefinementCtx): EndpointConfig {
  const { data, error } = modelSchema.safeParse(written, { error: stock });
  for (const issue of error?.issues ?? []) addProblem(context, issue.path, textOf(issue));
  if (data && !data.main)
    addProblem(
      context,
      [],
      t(
        "需要 provider 或 baseUrl、name，以及它自己的 apiKey",
        "needs a provider or a baseUrl, a name, and its own apiKey",
      ),
    );
  return data?.main ?? z.NEVER;
}

/** A caption is short, and some vision models refuse a cap above 1,024. */
const CAPTION_TOKENS = 1000;

function toVision(written: { maxOutputTokens?: number }, context: z.RefinementCtx): EndpointConfig {
  const endpoint = standAlone(written, context);
  return {
    ...endpoint,
    maxOutputTokens: written.maxOutputTokens ?? Math.min(endpoint.maxOutputTokens, CAPTION_TOKENS),
  };
}

export const hostSchema = z
  .string()
  .trim()
  .toLowerCase()
  .regex(/^([\w.-]+|\[[\da-f:]+\])(:\d{1,5})?$/, {
    error: worded(
      t('请填写主机名，或主机名加端口，例如 "napcat:3000"', 'write a host, or a host and a port such as "napcat:3000"'),
    ),
  });

export const sensesSchema = z
  .strictObject({
    vision: writtenSchema.omit({ json: true, maxInputTokens: true }).transform(toVision).optional(),
    transcription: plainEndpointSchema.transform(standAlone).optional(),
    waitSeconds: z.number().min(0).max(120).default(20),
    downloadSeconds: z.number().positive().max(120).default(10),
    maxMegabytes: z.number().positive().max(25).default(5),
    perMessage: z.int().min(1).max(20).default(4),
    perSpeakerPerDay: z.int().nonnegative().default(50),
    perDay: z.int().nonnegative().default(500),
    stickersPerDay: z.int().nonnegative().default(300),
    allowHosts: z.array(hostSchema).default([]),
  })
  .optional();

/** The part that the core may see. */
export function senseSettingsOf(senses: z.output<typeof sensesSchema>): SenseSettings | undefined {
  if (!senses) return undefined;
  const { vision, waitSeconds, maxMegabytes, perMessage, perSpeakerPerDay, perDay, stickersPerDay } = senses;
  return {
    sees: vision !== undefined,
    waitSeconds,
    maxMegabytes,
    perMessage,
    perSpeakerPerDay,
    perDay,
    stickersPerDay,
  };
}
