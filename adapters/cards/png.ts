import { crc32 } from "node:zlib";
import { Refusal } from "../../src/refusal.js";

const SIGNATURE = Buffer.from("89504e470d0a1a0a", "hex");
/** A chunk's length, type and checksum take four bytes each. */
const FRAME_BYTES = 12;
const KEYWORD = /^(ccv3|chara)\0/i;

export function isPng(bytes: Buffer): boolean {
  return bytes.subarray(0, SIGNATURE.length).equals(SIGNATURE);
}

/** The card's JSON, from the picture's `tEXt` chunks. No length that the file claims is trusted. */
export function cardInPng(png: Buffer): Buffer {
  const cards = new Map<string, Buffer>();
  for (let at = SIGNATURE.length, type = ""; type !== "IEND"; ) {
    const end = at + FRAME_BYTES + (at + 4 <= png.length ? png.readUInt32BE(at) : 0);
    if (end > png.length)
      throw new Refusal(`it is truncated: the PNG chunk at byte ${at} runs past the file's end. Download it again.`);
    type = png.toString("latin1", at + 4, at + 8);
    const data = png.subarray(at + 8, end - 4);
    const keyword = type === "tEXt" && KEYWORD.exec(data.toString("latin1", 0, 6))?.[1];
    if (keyword) {
      if (crc32(png.subarray(at + 4, end - 4)) !== png.readUInt32BE(end - 4))
        throw new Refusal("the PNG chunk that holds its card is damaged (wrong checksum). Download it again.");
      cards.set(keyword.toLowerCase(), data.subarray(keyword.length + 1));
    }
    at = end;
  }
  const card = cards.get("ccv3") ?? cards.get("chara");
  if (card) return Buffer.from(card.toString("latin1"), "base64");
  throw new Refusal(
    "it is a PNG with no character card in it. Chat apps and editors strip the card from a picture, so use the original file.",
  );
}
