import { lexer, type MarkedToken, type Token } from "marked";
import { type Block, blockOfLine, blocksOfTable } from "./blocks.js";

/** Without marks of style and pictures. A link keeps its address, which may be the answer. */
function wordsOf(tokens: Token[] = []): string {
  return (tokens as MarkedToken[])
    .map((token) => {
      if (token.type === "br") return "\n";
      if (token.type === "html") return withoutTags(token.text);
      if (token.type === "link" && /^https?:/.test(token.href) && token.text !== token.href)
        return `${wordsOf(token.tokens)} (${token.href})`;
      if ("tokens" in token && token.tokens) return wordsOf(token.tokens);
      // In `**问：**几点` the marks close no emphasis, as Markdown wants a space there.
      return token.type === "text" ? token.text.replace(/\*\*(.+?)\*\*/g, "$1") : "text" in token ? token.text : "";
    })
    .join("");
}

/** Other words in angle brackets, as in `/sign <name>`, are text. */
function withoutTags(html: string): string {
  const tags =
    "a|b|br|center|code|details|div|em|font|h[1-6]|i|img|li|p|span|strong|summary|t[dhr]|table|tbody|thead|[ou]l|u";
  return html.replace(new RegExp(`<!--[^]*?-->|</?(?:${tags})(?:[\\s/][^>]*)?>`, "gi"), " ");
}

function blocksOf(tokens: Token[]): Block[] {
  return (tokens as MarkedToken[]).flatMap((token): Block[] => {
    switch (token.type) {
      case "heading":
        return [{ text: wordsOf(token.tokens), level: token.depth }];
      case "table":
        return blocksOfTable([token.header, ...token.rows].map((row) => row.map((cell) => wordsOf(cell.tokens))));
      case "blockquote":
        return blocksOf(token.tokens);
      case "list":
        return token.items.flatMap(({ tokens }, n) =>
          blocksOf(tokens).map((block, at) =>
            token.ordered && at === 0 ? { ...block, text: `${Number(token.start) + n}. ${block.text}` } : block,
          ),
        );
      case "code":
        return [{ text: token.text }];
      default: {
        const isBold = token.type === "paragraph" && token.tokens.every(({ type }) => type === "strong");
        return wordsOf([token])
          .split("\n")
          .map((line) => blockOfLine(line, isBold));
      }
    }
  });
}

export function readMarkdown(text: string): Block[] {
  // Front matter is read as text, where its closing line would make a heading of it.
  return blocksOf(lexer(text.replace(/^---\n(.*?)\n---\n/s, "$1\n\n")));
}
