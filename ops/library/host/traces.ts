import { z } from "zod";
import type { TraceReader } from "../../../src/ports/index.js";
import { attempt, type Link } from "./link.js";

const PAGE_CHARS = 8000;
const MAX_PAGES = 25;

const pageSchema = z.union([
  z.string().transform((text) => ({ available: true, text, nextCursor: undefined, truncated: false })),
  z.object({
    available: z.boolean(),
    text: z.string().default(""),
    nextCursor: z.string().nullish(),
    truncated: z.boolean().optional(),
  }),
]);

/** Reads a host's original page by page. One that cannot be read to its end fails, so that no part is taken for the whole. */
export function hostTraces(link: Link): TraceReader {
  return async (locator, eventId, signal) => {
    let [whole, cursor]: [string, string | undefined] = ["", undefined];
    for (let pages = 0; pages < MAX_PAGES; pages++) {
      const answer: unknown = await attempt(
        link,
        () => link.host.readTrace?.(locator, { eventId, cursor, maxChars: PAGE_CHARS }),
        signal,
      );
      const page = pageSchema.safeParse(answer).data;
      if (!page || (page.truncated && !page.nextCursor)) return undefined;
      if (!page.available) return null;
      whole += page.text;
      if (!page.nextCursor) return whole;
      cursor = page.nextCursor;
    }
    return undefined;
  };
}
