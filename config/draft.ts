import {
  type Document,
  isAlias,
  isCollection,
  isMap,
  isNode,
  isScalar,
  isSeq,
  type Node,
  parseDocument,
  Scalar,
  visit,
  YAMLMap,
  YAMLSeq,
} from "yaml";
import { t, UserError } from "../src/base/index.js";
import { escapeVariables } from "./document.js";
import { mendPunctuation } from "./keyboard.js";

export type Key = string | number;
/** Null is written out, and lifts a cap. A list or a section is set empty, and then filled key by key. */
export type Value = string | number | boolean | null | [] | Record<string, never>;
type Collection = YAMLMap | YAMLSeq;

function isBlank(node: unknown): boolean {
  return !isNode(node) || (isScalar(node) && node.type === "PLAIN" && /^(|~|null|Null|NULL)$/.test(String(node.value)));
}

/** The loader skips a list's blank entries, so they do not count in a path. */
function placeIn(parent: Collection, key: Key): Key {
  if (!isSeq(parent)) return key;
  return parent.items.flatMap((item, index) => (isBlank(item) ? [] : index))[Number(key)] ?? parent.items.length;
}

function plain(text: string): Scalar {
  return Object.assign(new Scalar(text), { type: Scalar.PLAIN });
}

function toNode(value: Value): Node {
  if (typeof value === "object" && value !== null) return Array.isArray(value) ? new YAMLSeq() : new YAMLMap();
  if (typeof value !== "string") return plain(String(value));
  // A block cannot hold every text: it has no escapes, and white space at its start would read as indentation.
  const isProse = /^\S.*\n/.test(value) && !/[^\P{C}\n]/u.test(value);
  return Object.assign(new Scalar(escapeVariables(value)), {
    type: isProse ? Scalar.BLOCK_LITERAL : Scalar.QUOTE_DOUBLE,
  });
}

/** Through an anchor, a change to one key would also change another, which may be a command or a key's address. */
function refuseShared(node: unknown, path: readonly Key[]): void {
  if (isAlias(node) || (isNode(node) && node.anchor))
    throw new UserError(
      t(
        `${path.join(".")} 通过 YAML 锚点（& 或 *）与别处共用，请直接在 config.yaml 里修改。`,
        `${path.join(".")} is shared through a YAML anchor (& or *), so change it in config.yaml itself.`,
      ),
    );
}

/** A YAML text under change. Its comments stay, and every value that is not set keeps its spelling. */
export class Draft {
  readonly #document: Document;
  readonly #text: string;

  constructor(text: string) {
    this.#text = text;
    // Any other schema would read the token 007 as a number, and write it back as 7.
    this.#document = parseDocument(text, { schema: "failsafe" });
    mendPunctuation(this.#document); // so that a list's entries are counted as the loader counts them
    if (isBlank(this.#document.contents)) this.#document.contents = new YAMLMap();
  }

  /** Text is never read as a variable. An index past the end of a list adds to it. */
  set(path: readonly Key[], value: Value): void {
    const parent = this.#collectionAt(path);
    this.#replace(parent, path, toNode(value));
  }

  /** A key with a comment is left blank instead, which the loader takes as not written. */
  remove(path: readonly Key[]): void {
    const parent = this.#collectionAt(path);
    const place = placeIn(parent, path.at(-1) as Key);
    const pair = isMap(parent) ? parent.items.find(({ key }) => String(key) === place) : undefined;
    const hasComment = [pair?.key, pair?.value].some((node) => isNode(node) && (node.comment || node.commentBefore));
    this.#replace(parent, path, plain(""));
    if (!hasComment) parent.delete(place);
  }

  /** The printer spaces brackets and comments in its own way, so a line is put back as typed where that means the same. */
  toString(): string {
    const unspaced = (line: string): string => line.replace(/(?<=\S) +/g, "");
    const typed = new Map(this.#text.split("\n").map((line) => [unspaced(line), line]));
    const printed = this.#print();
    const kept = printed.replace(/[^\n]+/g, (line) => typed.get(unspaced(line)) ?? line);
    return new Draft(kept).#print() === new Draft(printed).#print() ? kept : printed;
  }

  #print(): string {
    return this.#document.toString({ lineWidth: 0, doubleQuotedAsJSON: true });
  }

  /** The map or list that holds the path's last key. It is made if need be. */
  #collectionAt(path: readonly Key[]): Collection {
    if (path.length === 1) return this.#document.contents as Collection;
    const above = path.slice(0, -1);
    const parent = this.#collectionAt(above);
    const found = parent.get(placeIn(parent, above.at(-1) as Key), true);
    refuseShared(found, above);
    if (isCollection(found)) return found as Collection;
    const made = typeof path.at(-1) === "number" ? new YAMLSeq() : new YAMLMap();
    this.#replace(parent, above, made);
    return made;
  }

  #replace(parent: Collection, path: readonly Key[], node: Node): void {
    const place = placeIn(parent, path.at(-1) as Key);
    const old: unknown = parent.get(place, true);
    if (isNode(old)) {
      visit(old, { Node: (_, each) => refuseShared(each, path) });
      Object.assign(node, { comment: old.comment, commentBefore: old.commentBefore, spaceBefore: old.spaceBefore });
    }
    parent.set(place, node);
  }
}
