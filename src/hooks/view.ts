import type { SelectQueryBuilder } from "kysely";
import type { Language } from "../base/text.js";
import type { Audience } from "../chat/audience.js";
import { takes } from "../chat/connectors.js";
import type { Conversation } from "../chat/conversations.js";
import type { Life } from "../chat/life.js";
import type { Trigger } from "../chat/schedule.js";
import type { Settings } from "../ports/settings.js";
import type { Tables } from "../store/store.js";
import type { Tx } from "../store/transaction.js";

/** One line of a prompt, with the records and old messages that it repeats, so that forgetting can find it. */
export interface Item {
  line: string;
  records?: number[];
  messages?: number[];
}

/** Lines that a feature adds to prompts. The core fits them to its budget, and records what they showed. */
export interface Section {
  /**
   * `ability`: what it can do in this chat besides writing, in the part that providers cache. `task`: what the turn has
   * in hand. `self`: how it is just now. `subject`: asked for each speaker, and each recalled record, as in `r7`.
   */
  slot: "ability" | "task" | "self" | "subject";
  /** People's words in a line must have passed through `quote`. */
  read(view: View, subject: string): Promise<Item[]>;
}

/** All that a prompt section can read. It has no way to another audience's rows. */
export class View {
  readonly #tx: Tx;
  readonly now: number;
  readonly settings: Settings;
  readonly language: Language;

  constructor(
    tx: Tx,
    readonly conversation: Conversation,
    readonly audience: Audience,
    readonly life: Life,
    readonly triggers: readonly Trigger[] = [],
  ) {
    this.#tx = tx;
    this.now = tx.now;
    this.settings = tx.settings;
    this.language = tx.settings.persona.language;
  }

  /** The rows of a feature's table that this audience may be shown. */
  from<Table extends keyof Tables>(table: Table): SelectQueryBuilder<Tables, Table, object> {
    const shownTo = this.#tx.features.find(({ tables }) => tables?.[table])?.tables?.[table]?.shownTo;
    if (!shownTo) throw new Error(`The table ${table} does not say to whom its rows may be shown`);
    const rows = this.#tx.db.selectFrom(table) as unknown as SelectQueryBuilder<Tables, Table, object>;
    return rows.where((eb) => shownTo(eb, this.audience));
  }

  /** Whether this conversation's platform can carry it. */
  takes(kind: "voice" | "sticker"): Promise<boolean> {
    return takes(this.#tx, this.conversation, kind);
  }

  /** What the features have for one slot. */
  async fill(slot: Section["slot"], subject = ""): Promise<Item[]> {
    const items: Item[] = [];
    for (const { prompt = [] } of this.#tx.features)
      for (const section of prompt) if (section.slot === slot) items.push(...(await section.read(this, subject)));
    return items;
  }
}
