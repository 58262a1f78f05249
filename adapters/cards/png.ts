import { crc32, inflateSync } from "node:zlib";
import { t, UserError } from "../../src/base/index.js";
import { MAX_JSON_MIB, MIB, UNPACKS_TOO_LARGE } from "./limits.js";

const SIGNATURE = Buffer.from("89504e470d0a1a0a", "hex");
/** A chunk's length, type and checksum take four bytes each. */
const FRAME_BYTES = 12;
const TEXT_TYPES = ["tEXt", "zTXt", "iTXt"];
const KEYWORD = /^(ccv3|chara)\0/i;

/** What follows a text chunk's keyword. */
interface Chunk {
  type: string;
  body: Buffer;
}

export function isPng(bytes: Buffer): boolean {
  return bytes.subarray(0, SIGNATURE.length).equals(SIGNATURE);
}

function inflate(packed: Buffer): Buffer {
  try {
    return inflateSync(packed, { maxOutputLength: MAX_JSON_MIB * MIB });
  } catch (error) {
    if (error instanceof RangeError) throw new UserError(UNPACKS_TOO_LARGE);
    throw new UserError(
      t(
        "存放角色卡的 PNG 数据块无法解压。请重新下载。",
        "the PNG chunk that holds its card cannot be unpacked. Download it again.",
      ),
    );
  }
}

function textOf({ type, body }: Chunk): Buffer {
  if (type === "tEXt") return body;
  if (type === "zTXt") return inflate(body.subarray(1)); // after the method
  // iTXt begins with a flag and a method, then a language and a translated keyword that each end in NUL.
  const text = body.subarray(body.indexOf(0, body.indexOf(0, 2) + 1) + 1);
  return body[0] ? inflate(text) : text;
}

function jsonIn(text: Buffer): Buffer {
  const ascii = text.toString("latin1");
  if (ascii.startsWith("rcc||"))
    throw new UserError(
      t(
        "这张角色卡被 RisuAI 加密了。请在 RisuAI 里把它导出为 V2 或 V3 角色卡。",
        "RisuAI has encrypted its card. Export it there as a V2 or V3 card.",
      ),
    );
  return /^\s*\{/.test(ascii) ? text : Buffer.from(ascii, "base64");
}

/** The card's JSON, from the picture's text chunks. No length that the file claims is trusted. */
export function cardInPng(png: Buffer): Buffer {
  const cards = new Map<string, Chunk>();
  for (let at = SIGNATURE.length, type = ""; type !== "IEND"; ) {
    const end = at + FRAME_BYTES + (at + 4 <= png.length ? png.readUInt32BE(at) : 0);
    if (end > png.length)
      throw new UserError(
        t(
          `文件不完整：第 ${at} 字节处的 PNG 数据块超出了文件末尾。请重新下载。`,
          `it is truncated: the PNG chunk at byte ${at} runs past the file's end. Download it again.`,
        ),
      );
    type = png.toString("latin1", at + 4, at + 8);
    const data = png.subarray(at + 8, end - 4);
    const keyword = TEXT_TYPES.includes(type) && KEYWORD.exec(data.toString("latin1", 0, 6))?.[1];
    if (keyword) {
      if (crc32(png.subarray(at + 4, end - 4)) !== png.readUInt32BE(end - 4))
        throw new UserError(
          t(
            "存放角色卡的 PNG 数据块已损坏（校验和不对）。请重新下载。",
            "the PNG chunk that holds its card is damaged (wrong checksum). Download it again.",
          ),
        );
      cards.set(keyword.toLowerCase(), { type, body: data.subarray(keyword.length + 1) });
    }
    at = end;
  }
  const card = cards.get("ccv3") ?? cards.get("chara");
  if (card) return jsonIn(textOf(card));
  throw new UserError(
    t(
      "这张 PNG 里没有角色卡。聊天软件和图片编辑器会去掉图片里的角色卡，请使用原始文件。",
      "it is a PNG with no character card in it. Chat apps and editors strip the card from a picture, so use the original file.",
    ),
  );
}
