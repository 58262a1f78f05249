import type { z } from "zod";
import type { Incoming } from "../../src/ports/index.js";
import type { Call, Context, Site } from "./surface.js";

/** What the polled surfaces share for the length of one login. */
export interface Hearing extends Context {
  site: Site;
  /** When the account first came online here. Nothing older is read in. */
  since: number;
  /** The connector's notes, as stored. */
  notes: Map<string, string>;
  /** In place of the engine's own, so that a chat where nothing can be sent is silenced first. */
  accept(message: Incoming): Promise<void>;
}

export async function note({ events, notes }: Hearing, key: string, value: string): Promise<void> {
  if (notes.get(key) === value) return;
  await events.saveNotes(new Map([[key, value]]));
  notes.set(key, value);
}

/** Undefined if there is no usable answer now. */
export async function readAs<T>({ id, site, log }: Hearing, call: Call, schema: z.ZodType<T>): Promise<T | undefined> {
  const answer = await site.read(call);
  if (!answer) return undefined;
  const data = answer.code === 0 ? schema.safeParse(answer.data).data : undefined;
  if (!data) log.warn({ connector: id, path: call.path, code: answer.code }, "Bilibili's answer was of no use");
  return data;
}
