import pLimit from "p-limit";
import { z } from "zod";
import { HOUR, MINUTE, Recent, SECOND } from "../../src/base/index.js";
import type { Chat } from "../../src/ports/index.js";
import { chatKey } from "../connector-kit.js";
import { Alarm } from "./alarm.js";
import type { Context } from "./context.js";
import { displayName, lenient, numberOf } from "./fields.js";
import { dataOf, type Remote } from "./link.js";
import type { Row } from "./row.js";

const CAPACITY = 5000;
const KEEP_MS = HOUR;
const KEEP_FAILURE_MS = MINUTE;
/** The longest that a message or a poke waits for a name. */
const PATIENCE_MS = SECOND;
const LOOKUPS_AT_ONCE = 4;
const MENTIONS_NAMED = 10;

const member = z.object({ card: lenient(displayName), nickname: lenient(displayName) });

interface Entry {
  name?: string;
  until: number;
  /** Set while it is being looked up. */
  asked?: Promise<void>;
}

/** What people are called in each chat, since a poke and NapCat's mentions carry only a number. */
export class Members {
  readonly #context: Context;
  readonly #entries = new Recent<Entry>(CAPACITY);
  readonly #limit = pLimit(LOOKUPS_AT_ONCE);

  constructor(context: Context) {
    this.#context = context;
  }

  /** An empty name has them looked up again. */
  note(chat: Chat, number: string, name: string): void {
    if (name) this.#entries.set(keyOf(chat, number), { name, until: this.#context.clock.now() + KEEP_MS });
    else this.#entries.delete(keyOf(chat, number));
  }

  nameOf(chat: Chat, number: string): string | undefined {
    return this.#entries.get(keyOf(chat, number))?.name;
  }

  /** Looks up those who are not known. Undefined if there is nothing to wait for. */
  learn(remote: Remote, chat: Chat, numbers: readonly string[]): Promise<void> | undefined {
    const { clock, hears } = this.#context;
    const others = numbers.filter((number) => number !== remote.self && hears(chat));
    const asked = others.flatMap((number) => this.#entry(remote, chat, number).asked ?? []);
    if (asked.length === 0) return undefined;
    const patience = new Alarm(clock);
    return new Promise<void>((resolve) => {
      patience.set(PATIENCE_MS, resolve);
      void Promise.all(asked).then(() => resolve());
    }).then(() => patience.clear());
  }

  /** The row, with a name on each mention whose member is known. */
  named(chat: Chat, row: Row): Row {
    const segments = row.segments.map((segment) => {
      const name = segment.kind === "mention" && !segment.name && this.nameOf(chat, numberOf(segment.speaker) ?? "");
      return name ? { ...segment, name } : segment;
    });
    return { ...row, segments };
  }

  #entry({ link }: Remote, chat: Chat, number: string): Entry {
    const { clock } = this.#context;
    const known = this.#entries.get(keyOf(chat, number));
    if (known && known.until > clock.now()) return known;
    const entry: Entry = { name: known?.name, until: clock.now() + KEEP_FAILURE_MS };
    // NapCat passes its cache by unless it is told not to, and can then take seconds.
    const params = { user_id: Number(number), no_cache: false };
    const action =
      chat.kind === "group"
        ? { action: "get_group_member_info", params: { ...params, group_id: Number(chat.peer) } }
        : { action: "get_stranger_info", params };
    entry.asked = this.#limit(async () => {
      const found = member.safeParse(dataOf(await link.call(action))).data;
      entry.asked = undefined;
      if (found) Object.assign(entry, { name: found.card || found.nickname, until: clock.now() + KEEP_MS });
    });
    this.#entries.set(keyOf(chat, number), entry);
    return entry;
  }
}

/** The numbers that a row mentions without a name. */
export function namelessIn({ segments }: Row): string[] {
  return segments
    .flatMap((segment) => (segment.kind === "mention" && !segment.name ? (numberOf(segment.speaker) ?? []) : []))
    .slice(0, MENTIONS_NAMED);
}

function keyOf(chat: Chat, number: string): string {
  return `${chatKey(chat)} ${number}`;
}
