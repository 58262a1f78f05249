import { readdir, stat } from "node:fs/promises";
import { extname, join } from "node:path";
import type { Format } from "../../../adapters/documents/formats.js";
import { MAX_FILE_MIB } from "../../../adapters/documents/limits.js";
import type { ConnectorConfig } from "../../../config/connectors.js";
import { ALL, shelfOf } from "../../../src/features/knowledge/index.js";
import { MAX_DEPTH, MAX_FILES, type Problem } from "./faults.js";

export interface ListedFile {
  /** Within the folder, with slashes. */
  path: string;
  shelf: string;
  stamp: string;
  format: Format;
}

export interface Listing {
  files: ListedFile[];
  problems: [path: string, Problem][];
}

export type Connectors = readonly Pick<ConnectorConfig, "id" | "type">[];

export const FORMATS: Record<string, Format> = {
  ".md": "markdown",
  ".markdown": "markdown",
  ".txt": "text",
  ".pdf": "pdf",
  ".docx": "word",
};

/** What editors and systems leave beside documents, and the pictures that documents link to. */
const LITTER = /^[.~]|~$|^(thumbs\.db|desktop\.ini|__macosx)$|\.(tmp|bak|wbk|crdownload|part|png|jpe?g|gif|webp|svg)$/i;

/** What follows a connector's id in the name of a folder. */
const CHATS: Record<ConnectorConfig["type"], RegExp> = {
  onebot: /^(private|group)-[1-9]\d*$/,
  "qq-official": /^(private|group)-[\w-]+$/,
  bilibili: /^(private|live|comments)-[\w-]+$/,
};

export function isPossible(shelf: string, connectors: Connectors): boolean {
  return (
    shelf === ALL ||
    /^(terminal|console)-private-\w+$/.test(shelf) ||
    connectors.some(
      ({ id, type }) => shelf.startsWith(shelfOf(`${id}:`)) && CHATS[type].test(shelf.slice(id.length + 1)),
    )
  );
}

/** A Chinese keyboard may give wide letters and dashes. */
export function shelfOfPath(path: string): string {
  return shelfOf((path.split("/")[0] ?? "").normalize("NFKC").trim());
}

/** The documents that the folder holds, and what in it cannot be one. It opens no file. */
export async function listFolder(folder: string, connectors: Connectors): Promise<Listing> {
  const listing: Listing = { files: [], problems: [] };

  async function visit(names: string[]): Promise<Problem["reason"] | null> {
    const [place, path] = [join(folder, ...names), names.join("/")];
    const shelf = shelfOfPath(path || ALL);
    const stats = await stat(place);
    if (stats.isDirectory()) {
      if (!isPossible(shelf, connectors)) return "noChat";
      if (names.length > MAX_DEPTH) return "depth";
      for (const name of (await readdir(place)).sort()) if (!LITTER.test(name)) await note([...names, name]);
      return null;
    }
    const extension = extname(path).toLowerCase();
    const format = FORMATS[extension];
    if (names.length < 2) return "loose";
    if (!format || !stats.isFile()) return extension === ".doc" ? "oldWord" : "type";
    if (stats.size > MAX_FILE_MIB * 2 ** 20) return "size";
    if (listing.files.length === MAX_FILES) return "files";
    listing.files.push({ path, shelf, format, stamp: `${stats.size} ${stats.mtimeMs} ${stats.ctimeMs}` });
    return null;
  }

  async function note(names: string[]): Promise<void> {
    try {
      const reason = await visit(names);
      if (reason) listing.problems.push([names.join("/"), { reason }]);
    } catch (error) {
      const { code } = error as NodeJS.ErrnoException;
      if (code !== "ENOENT") listing.problems.push([names.join("/"), { reason: "access", detail: code }]);
    }
  }

  await note([]);
  return listing;
}
