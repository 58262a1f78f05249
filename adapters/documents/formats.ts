import { isUtf8 } from "node:buffer";
import type { Passage } from "../../src/features/knowledge/index.js";
import { type Block, blocksOfText } from "./blocks.js";
import { MAX_PASSAGES, Unreadable } from "./limits.js";
import { passagesOf } from "./passages.js";

/** Another encoding is refused and not guessed. UTF-16 without its mark may be valid UTF-8, but is full of zeros. */
function textOf(bytes: Buffer): string {
  if (!isUtf8(bytes) || bytes.includes(0)) throw new Unreadable("encoding");
  return new TextDecoder().decode(bytes).replace(/\r\n?/g, "\n");
}

/** Each library is loaded when its first file is met. */
const READERS = {
  text: async (bytes) => blocksOfText(textOf(bytes)),
  markdown: async (bytes) => (await import("./markdown.js")).readMarkdown(textOf(bytes)),
  pdf: async (bytes) => (await import("./pdf.js")).readPdf(bytes),
  word: async (bytes) => (await import("./word.js")).readWord(bytes),
} satisfies Record<string, (bytes: Buffer) => Promise<Block[]>>;

export type Format = keyof typeof READERS;

export async function readPassages(format: Format, bytes: Buffer): Promise<Passage[]> {
  const passages = passagesOf(await READERS[format](bytes));
  if (passages.length === 0) throw new Unreadable("empty");
  if (passages.length > MAX_PASSAGES) throw new Unreadable("passages");
  return passages;
}
