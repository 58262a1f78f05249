import { quoteShort, type Text, t } from "../../src/base/index.js";

const SHOWN = 8;

/** What an import tells the operator: each kind of loss once, with the things that it concerns. */
export class Notes {
  readonly #notes = new Map<string, { what: Text; items: Set<string> }>();

  add(what: Text, item?: string): void {
    const note = this.#notes.get(what.en) ?? { what, items: new Set() };
    if (item !== undefined) note.items.add(item);
    this.#notes.set(what.en, note);
  }

  lines(): Text[] {
    return [...this.#notes.values()].map(({ what, items }) => {
      if (items.size === 0) return t(`${what.zh}。`, `${what}.`);
      const shown = [...items].slice(0, SHOWN).map((item) => quoteShort(item, 40));
      const more = items.size > SHOWN ? t(` 等 ${items.size} 项`, ` and ${items.size - SHOWN} more`) : t("", "");
      return t(`${what.zh}：${shown.join("、")}${more.zh}。`, `${what}: ${shown.join(", ")}${more}.`);
    });
  }
}
