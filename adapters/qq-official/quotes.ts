import { z } from "zod";
import { Recent } from "../../src/base/index.js";
import { parseJson } from "../../src/model/index.js";
import type { Backlog } from "./backlog.js";
import type { Context } from "./context.js";

const MAX_KNOWN = 5000;
/** The bot's own latest messages are also kept in this many notes, each overwritten in turn. */
const SLOTS = 500;
const PREFIX = "sent:";

const slot = z.object({ count: z.int(), id: z.string(), index: z.string() });

/** Translates between a message's id and the index by which QQ's quotes name it. */
export class Quotes {
  readonly #context: Context;
  readonly #backlog: Backlog;
  readonly #ids = new Recent<string>(MAX_KNOWN);
  readonly #indexes = new Recent<string>(MAX_KNOWN);
  #count = 0;

  constructor(context: Context, backlog: Backlog, notes: ReadonlyMap<string, string>) {
    this.#context = context;
    this.#backlog = backlog;
    for (const [key, note] of notes) {
      const sent = key.startsWith(PREFIX) ? slot.safeParse(parseJson(note)).data : undefined;
      if (!sent) continue;
      this.heard(sent.id, sent.index);
      this.#count = Math.max(this.#count, sent.count);
    }
  }

  idOf(index: string | undefined): string | undefined {
    return this.#ids.get(index ?? "");
  }

  indexOf(id: string | undefined): string | undefined {
    return this.#indexes.get(id ?? "");
  }

  heard(id: string, index: string): void {
    this.#ids.set(index, id);
    this.#indexes.set(id, index);
  }

  /** It outlives a restart, as a quote of the persona is addressed to it. */
  sent(id: string, index: string): void {
    this.heard(id, index);
    const count = ++this.#count;
    const note = new Map([[`${PREFIX}${count % SLOTS}`, JSON.stringify({ count, id, index })]]);
    this.#backlog.add(() => this.#context.events.saveNotes(note));
  }
}
