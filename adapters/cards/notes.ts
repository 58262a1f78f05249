import { quoteShort } from "../../src/turn/quoting.js";

const SHOWN = 8;

/** What an import tells the operator: each kind of loss once, with the things that it concerns. */
export class Notes {
  readonly #items = new Map<string, Set<string>>();

  add(what: string, item?: string): void {
    const all = this.#items.get(what) ?? new Set();
    if (item !== undefined) all.add(item);
    this.#items.set(what, all);
  }

  lines(): string[] {
    return [...this.#items].map(([what, items]) => {
      const shown = [...items].slice(0, SHOWN).map((item) => quoteShort(item, 40));
      const more = items.size > SHOWN ? ` and ${items.size - SHOWN} more` : "";
      return shown.length > 0 ? `${what}: ${shown.join(", ")}${more}.` : `${what}.`;
    });
  }
}
