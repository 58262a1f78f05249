import { unzipSync } from "fflate";
import mammoth from "mammoth";
import { type Block, blockOfLine, blocksOfTable } from "./blocks.js";
import { MAX_UNPACKED_MIB, Unreadable } from "./limits.js";

/** What is used of mammoth's tree. */
interface Element {
  type: string;
  children?: Element[];
  value?: string;
  styleName?: string | null;
  isBold?: boolean;
  href?: string;
  colSpan?: number;
  rowSpan?: number;
}

const SPACING: Record<string, string> = { tab: " ", break: "\n", paragraph: "\n" };

function wordsOf({ type, value = "", href, children = [] }: Element): string {
  const words = value + children.map(wordsOf).join("");
  return words + (href && href !== words ? ` (${href})` : (SPACING[type] ?? ""));
}

/** A merged cell is repeated in each row that it covers, so that the others stay under their columns. */
function gridOf({ children: rows = [] }: Element): string[][] {
  const grid = rows.map((): string[] => []);
  for (const [at, { children: cells = [] }] of rows.entries()) {
    let column = 0;
    for (const cell of cells) {
      while (grid[at]?.[column] !== undefined) column++;
      const words = wordsOf(cell).trim().replaceAll("\n", " ");
      for (const row of grid.slice(at, at + (cell.rowSpan ?? 1)))
        for (let n = 0; n < (cell.colSpan ?? 1); n++) row[column + n] = n === 0 ? words : "";
    }
  }
  return grid;
}

function blocksOf(element: Element): Block[] {
  if (element.type === "table") return blocksOfTable(gridOf(element));
  const text = wordsOf(element);
  const [style, depth = 0] = /^(?:title|(?:heading|标题)\s*(\d))$/i.exec(element.styleName ?? "") ?? [];
  if (style) return [{ text, level: Math.min(Number(depth) + 1, 6) }];
  const isBold = (element.children ?? []).every((run) => run.isBold || !wordsOf(run).trim());
  return text.split("\n").map((line) => blockOfLine(line, isBold));
}

export async function readWord(bytes: Buffer): Promise<Block[]> {
  // Word's old container also holds a new document that has a password.
  if (bytes.toString("hex", 0, 4) === "d0cf11e0")
    throw new Unreadable(bytes.includes("EncryptedPackage", 0, "utf16le") ? "password" : "oldWord");
  let unpacked = 0;
  unzipSync(bytes, {
    filter({ originalSize }) {
      unpacked += originalSize;
      return false;
    },
  });
  if (unpacked > MAX_UNPACKED_MIB * 2 ** 20) throw new Unreadable("unpacked");
  let blocks: Block[] = [];
  const transformDocument = (document: Element): Element => {
    blocks = (document.children ?? []).flatMap(blocksOf);
    return { ...document, children: [] }; // the HTML is not wanted
  };
  await mammoth.convertToHtml({ buffer: bytes }, { transformDocument });
  return blocks;
}
