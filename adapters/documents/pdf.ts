import { createRequire } from "node:module";
import { join } from "node:path";
import { getDocument, type PDFPageProxy } from "pdfjs-dist/legacy/build/pdf.mjs";
import { type Block, blockOfLine, GUESSED } from "./blocks.js";
import { Unreadable } from "./limits.js";
import { isLabelled } from "./passages.js";

/** Chinese set in a font that the file does not hold cannot be read without these. */
const CHARACTER_MAPS = `${join(createRequire(import.meta.url).resolve("pdfjs-dist/package.json"), "../cmaps")}/`;

interface Line {
  text: string;
  /** That of its smallest type. */
  size: number;
  right: number;
}

async function linesOf(page: PDFPageProxy): Promise<Line[]> {
  const lines: Line[] = [];
  let line: Line | null = null;
  for (const item of (await page.getTextContent()).items) {
    if (!("str" in item)) continue;
    if (item.str.trim()) {
      if (!line) lines.push({ text: "", size: Math.round(item.height), right: 0 });
      line = lines.at(-1) as Line;
      line.size = Math.min(line.size, Math.round(item.height));
      line.right = item.transform[4] + item.width;
    }
    // Some fonts give a radical for the character that looks like it.
    if (line) line.text += item.str.replace(/\p{Radical}/gu, (it) => it.normalize("NFKC"));
    if (item.hasEOL) line = null;
  }
  return lines;
}

/** Leaves out page numbers, and a first or last line that most pages share, such as a scanner's mark. */
function withoutMargins(pages: Line[][]): Line[] {
  const edges = pages.flatMap((lines) => [...new Set([lines[0]?.text, lines.at(-1)?.text])]);
  const isRunning = (text: string): boolean => edges.filter((it) => it === text).length > Math.max(1, pages.length / 2);
  const isMargin = ({ text }: Line): boolean =>
    /^[-–\s第]*\d{1,4}[-–\s页]*(?:[/共]\s*\d+\s*页?)?$/.test(text) || isRunning(text);
  return pages.flatMap((lines) => lines.filter((line, at) => (at > 0 && at < lines.length - 1) || !isMargin(line)));
}

/** A PDF has only lines. Larger type than most makes a heading, and a line that fills the width runs on in the next. */
function blocksOf(lines: Line[]): Block[] {
  const amounts = new Map<number, number>();
  for (const { size, text } of lines) amounts.set(size, (amounts.get(size) ?? 0) + text.length);
  const [usual = 0] = [...amounts].sort(([, a], [, b]) => b - a)[0] ?? [];
  const larger = [...amounts.keys()].filter((size) => size > 1.1 * usual).sort((a, b) => b - a);
  const margin = lines.reduce((most, { right }) => Math.max(most, right), 0);
  const paragraphs: Line[] = [];
  for (const line of lines) {
    const last = paragraphs.at(-1);
    const isFull =
      last?.size === line.size && last.right > margin - 4 * line.size && !/[。！？.!?]\s*$/.test(last.text);
    if (!isFull || isLabelled(line.text)) paragraphs.push({ ...line });
    else Object.assign(last, line, { text: last.text + (/[!-~]$/.test(last.text) ? " " : "") + line.text });
  }
  return paragraphs.map(({ text, size }) =>
    larger.includes(size) ? { text, level: Math.min(larger.indexOf(size) + 1, GUESSED - 1) } : blockOfLine(text),
  );
}

export async function readPdf(bytes: Buffer): Promise<Block[]> {
  const task = getDocument({ data: new Uint8Array(bytes), cMapUrl: CHARACTER_MAPS, isEvalSupported: false });
  try {
    const pdf = await task.promise;
    const pages: Line[][] = [];
    for (let n = 1; n <= pdf.numPages; n++) pages.push(await linesOf(await pdf.getPage(n)));
    const lines = withoutMargins(pages);
    if (lines.length === 0) throw new Unreadable("noText");
    return blocksOf(lines);
  } catch (error) {
    throw (error as Error).name === "PasswordException" ? new Unreadable("password") : error;
  } finally {
    await task.destroy();
  }
}
