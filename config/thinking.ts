import { z } from "zod";

/** The fields by which providers turn thinking down, with what a trial may set each to. Null sends none. */
export const switchesSchema = z
  .strictObject({
    thinking: z.null(),
    enable_thinking: z.literal(false).nullable(),
    reasoning: z.null(),
    reasoning_effort: z.literal("low").nullable(),
    chat_template_kwargs: z.null(),
  })
  .partial();

export const THINKING_SWITCHES = switchesSchema.keyof().options;
