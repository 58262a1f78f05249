import { z } from "zod";
import { parseJson } from "../model/answer.js";

/** More bubbles than this in one breath is spam, to readers and to the platform's risk control. */
const MAX_BUBBLES = 6;

function isRawDecision(text: string): boolean {
  const value = text.startsWith("{") ? parseJson(text) : undefined;
  return value instanceof Object && ("say" in value || "replyPlan" in value);
}

const textSchema = z
  .string()
  .trim()
  .refine((text) => !isRawDecision(text));

/** A quote or a mention that makes no sense is dropped, and the words stand. */
const sayingSchema = z.union([
  textSchema.transform((text) => ({ text, quote: undefined, mention: [] })),
  z.object({ text: textSchema, quote: z.string().optional().catch(undefined), mention: z.array(z.string()).catch([]) }),
]);

export interface Saying {
  text: string;
  /** A message as the prompt names it, such as `m12`. */
  quote?: string;
  mention: string[];
}

export interface Decision {
  replyPlan: { action: "reply" | "listen"; reason?: string };
  /** Empty exactly when it listens. */
  say: Saying[];
}

function toBubbles(said: Saying[]): Saying[] {
  const bubbles = said.filter(({ text }) => text !== "");
  const [last, ...overflow] = bubbles.slice(MAX_BUBBLES - 1);
  if (!last) return bubbles;
  return [
    ...bubbles.slice(0, MAX_BUBBLES - 1),
    { ...last, text: [last, ...overflow].map(({ text }) => text).join("\n") },
  ];
}

/** The model's answer. Where it contradicts itself, silence wins. Fields that we do not know are ignored. */
export const decisionSchema: z.ZodType<Decision> = z
  .object({
    replyPlan: z
      .object({ action: z.enum(["reply", "listen"]), reason: z.string().optional().catch(undefined) })
      .nullish(),
    say: z.union([z.array(sayingSchema), sayingSchema.transform((one) => [one])]).nullish(),
  })
  .refine(({ replyPlan, say }) => replyPlan || say)
  .transform(({ replyPlan, say }): Decision => {
    const bubbles = replyPlan?.action === "listen" ? [] : toBubbles(say ?? []);
    return { replyPlan: replyPlan ?? { action: bubbles.length > 0 ? "reply" : "listen" }, say: bubbles };
  })
  .refine(({ replyPlan, say }) => replyPlan.action === "listen" || say.length > 0);
