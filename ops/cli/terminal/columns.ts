import { type Text, t } from "../../../src/base/index.js";

const WIDE = /[\p{Script=Han}\u3000-\u303f\uff01-\uff60]/gu;

/** On a terminal, where a Chinese character takes two cells. */
export function widthOf(text: string): number {
  return text.replace(WIDE, "  ").length;
}

export function column({ zh, en }: Text, width: number): Text {
  const pad = (text: string): string => text + " ".repeat(Math.max(0, width - widthOf(text)));
  return t(pad(zh), pad(en));
}
