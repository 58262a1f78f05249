import { type Document, isMap, isScalar, isSeq, Scalar, YAMLSeq } from "yaml";
import { isFreeText, type Outline, typesAt } from "./outline.js";
import type { Path } from "./problem.js";

const IN_CURLY_QUOTES = /^[“”＂]([^“”＂"]*)[“”＂"]$|^[‘’＇]([^‘’＇']*)[‘’＇']$/;
const IN_BRACKETS = /^[【［](.*)[】］\]]$/s;
const COMMENT = /[\u3000\u00a0]#.*|\s＃.*/s;
/** One entry of a list: a whole quotation, or the text up to a comma. */
const ENTRY = /\s*[“‘][^“”‘’]*[”’](?=\s*(?:[,，、；]|$))|[^,，、；]+/g;

/** Under these keys, Chinese punctuation may be meant, so it is left as typed. */
export function isVerbatim(key: unknown): boolean {
  return /^(instructions|notes|transcript|text|examples|args|patterns|body|headers|extraBody|env)$/.test(String(key));
}

function isBare(node: unknown): node is Scalar<string> {
  return isScalar(node) && node.type === Scalar.PLAIN && typeof node.value === "string";
}

function withText(like: Scalar, text: string): Scalar {
  return Object.assign(like.clone() as Scalar, { value: text, source: text });
}

function entriesOf(node: Scalar, text: string): Scalar[] {
  const entries = (text.match(ENTRY) ?? []).flatMap((entry) => entry.trim() || []);
  return entries.map((entry) => withText(node, entry));
}

/**
 * Gives the commas, brackets, quotes and spaces of a Chinese keyboard the meaning that their plain forms have, where
 * YAML would take them for part of a value. Text in plain quotes stays as it is. `root` outlines a character's file.
 */
export function mendPunctuation(document: Document, root?: Outline): void {
  function mend(node: unknown, path: Path): unknown {
    if (isVerbatim(path.at(-1))) return node;
    if (isMap(node)) for (const pair of node.items) pair.value = mend(pair.value, [...path, String(pair.key)]);
    if (isSeq(node)) {
      // On a line of its own, a name may hold a comma. A number never does.
      const entryTypes = typesAt([...path, 0], root);
      const isSplit = node.flow ? entryTypes.length > 0 : entryTypes.includes("integer");
      node.items = node.items
        .flatMap((item) =>
          isSplit && isBare(item) && /[，、；]/.test(item.value) ? entriesOf(item, item.value) : item,
        )
        .map((item, index) => mend(item, [...path, index]));
    }
    if (!isBare(node)) return node;

    // In free text a ＃ may be meant, unless the value has closed its quotes before it.
    const uncommented = node.value.replace(COMMENT, "").trim();
    const text = isFreeText(path, root) && !IN_CURLY_QUOTES.test(uncommented) ? node.value.trim() : uncommented;
    const listed = IN_BRACKETS.exec(text)?.[1];
    if (listed !== undefined && typesAt(path, root).includes("array")) {
      const { range, comment } = node;
      const items = entriesOf(Object.assign(withText(node, ""), { comment: undefined }), listed);
      return mend(Object.assign(new YAMLSeq(), { flow: true, range, comment, items }), path);
    }
    const [, double, single] = IN_CURLY_QUOTES.exec(text) ?? [];
    const quoted = double ?? single;
    if (quoted !== undefined) return Object.assign(withText(node, quoted), { type: Scalar.QUOTE_DOUBLE });
    return text === node.value ? node : withText(node, text);
  }

  mend(document.contents, []);
}
