import { isUtf8 } from "node:buffer";
import { Readability } from "@mozilla/readability";
import { decodeBuffer } from "encoding-sniffer";
import { parseHTML } from "linkedom";
import type { Page } from "../../src/ports/index.js";

export interface Body {
  bytes: Uint8Array;
  isHtml: boolean;
  /** As the header declares it. */
  charset?: string;
}

/** More than is ever shown. */
const MAX_LENGTH = 200_000;
/** Pages often declare their encoding later than the standard's 1,024 bytes. */
const SNIFFED_BYTES = 16_384;
const BLOCKS = /^(P|DIV|BR|LI|TR|H[1-6]|PRE|BLOCKQUOTE|SECTION|ARTICLE|D[DT]|FIGCAPTION)$/;

/** The little of the DOM that is used here. */
interface Node {
  nodeName: string;
  textContent: string | null;
  childNodes: Iterable<Node>;
}

/** `textContent` would run paragraphs and cells together. */
function textOf({ nodeName, textContent, childNodes }: Node): string {
  if (nodeName === "#text") return (textContent ?? "").replace(/\s+/g, " ");
  const name = nodeName.toUpperCase();
  const inner = name === "PRE" ? textContent : Array.from(childNodes, textOf).join("");
  return BLOCKS.test(name) ? `\n${inner}\n` : /^T[DH]$/.test(name) ? `${inner} | ` : (inner ?? "");
}

function tidy(text: string): string {
  const lines = text.split("\n").map((line) => line.trim());
  return lines.filter(Boolean).join("\n").slice(0, MAX_LENGTH);
}

function documentOf(html: string): ReturnType<typeof parseHTML>["document"] {
  // linkedom does not supply the tags that HTML lets a page leave out.
  const isWhole = /<html[\s>]/i.test(html) && /<body[\s>]/i.test(html);
  const inner = (): string => html.replace(/<!doctype[^<>]*>|<\/?(html|head|body)(\s[^<>]*)?>/gi, "");
  return parseHTML(isWhole ? html : `<html><head></head><body>${inner()}</body></html>`).document;
}

/** Runs no script and loads nothing. The text is empty if the page has none. */
export function mainText({ bytes, isHtml, charset }: Body): Page {
  const source = decodeBuffer(Buffer.from(bytes), {
    transportLayerEncodingLabel: charset,
    maxBytes: SNIFFED_BYTES,
    defaultEncoding: isUtf8(bytes) ? "utf-8" : "gbk",
  });
  if (!isHtml) return { title: "", text: tidy(source) };
  const document = documentOf(source);
  const titleTag = document.querySelector("title");
  const title: string = titleTag?.textContent ?? "";
  if (titleTag && document.body.contains(titleTag)) document.head.append(titleTag);
  const description: string = document.querySelector('meta[name="description"]')?.getAttribute("content") ?? "";
  // WeChat hides an article until its script runs.
  document.getElementById("js_content")?.removeAttribute("style");
  const article = new Readability<Node>(document, { serializer: (node) => node as Node }).parse();
  const text = tidy(article?.content ? textOf(article.content) : "");
  // A page that scripts fill in, as a video's is, often says more in its description.
  const isThin = text.length < 500 && !text.includes(description.trim());
  return { title: tidy(article?.title || title), text: isThin ? tidy(`${description}\n${text}`) : text };
}
