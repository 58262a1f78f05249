import { parse } from "lossless-json";
import { z } from "zod";
import { SECOND } from "../../src/base/index.js";

/** An id or a position, as its decimal text. */
export const digits = z.string().regex(/^\d{1,20}$/);
export const whole = digits.transform(BigInt);
export const count = digits.transform(Number);

/** The platform's seconds, in epoch milliseconds. */
export const time = z
  .string()
  .regex(/^\d{1,11}$/)
  .transform((seconds) => Number(seconds) * SECOND);

/** An empty list is often null. Its rows are decoded one by one, so that a bad row costs only itself. */
export const rows = z
  .array(z.unknown())
  .nullish()
  .transform((list) => list ?? []);

/** How far the platform's clock may be behind this computer's. */
export const SKEW_MS = 60 * SECOND;

export function speakerOf(uid: string): string {
  return `bilibili:${uid}`;
}

/** What a successful answer holds, if it has the shape. */
export function dataOf<T>(
  answer: { code: number; data?: unknown } | null | undefined,
  schema: z.ZodType<T>,
): T | undefined {
  return answer?.code === 0 ? schema.safeParse(answer.data).data : undefined;
}

/** Reads JSON with every number as its decimal text, since ids here have 64 bits. Undefined if it is not JSON. */
export function parseExact(text: string): unknown {
  try {
    return parse(text, null, String);
  } catch {
    return undefined;
  }
}
