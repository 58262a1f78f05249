import { z } from "zod";
import { lenient } from "./fields.js";
import { parseJson } from "./json.js";

const words = lenient(z.string());
const jsonCard = z.object({
  prompt: words,
  meta: lenient(z.record(z.string(), z.unknown())),
});
const cardView = z.object({ title: words, desc: words });

/** What a share card shows. The rest of it, tokens and tracking links included, is left behind. */
export function readJsonCard(json: string): string {
  const card = jsonCard.safeParse(parseJson(json)).data;
  const view = cardView.safeParse(Object.values(card?.meta ?? {})[0]).data;
  return withoutRepeats([card?.prompt, view?.title, view?.desc]);
}

export function readXmlCard(xml: string): string {
  const brief = /\bbrief="([^"]{1,500})"/.exec(xml)?.[1];
  const title = /<title\b[^<>]{0,200}>([^<]{1,500})</.exec(xml)?.[1];
  return withoutRepeats([brief, title]);
}

function withoutRepeats(parts: (string | undefined)[]): string {
  const kept: string[] = [];
  for (const part of parts) {
    if (part && !kept.some((earlier) => earlier.includes(part))) kept.push(part);
  }
  return kept.join(" · ");
}
