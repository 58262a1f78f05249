import { crc32, deflateSync } from "node:zlib";
import { zipSync } from "fflate";

function chunk(type, data) {
  const framed = Buffer.concat([Buffer.alloc(4), Buffer.from(type), data, Buffer.alloc(4)]);
  framed.writeUInt32BE(data.length);
  framed.writeUInt32BE(crc32(framed.subarray(4, -4)), framed.length - 4);
  return framed;
}

const encoded = (card) => (typeof card === "string" ? card : Buffer.from(JSON.stringify(card)).toString("base64"));
const joined = (head, body) => Buffer.concat([Buffer.from(head), Buffer.from(body)]);

const TEXT_CHUNKS = {
  tEXt: (keyword, text) => chunk("tEXt", joined(`${keyword}\0`, text)),
  zTXt: (keyword, text) => chunk("zTXt", joined(`${keyword}\0\0`, deflateSync(text))),
  iTXt: (keyword, text) => chunk("iTXt", joined(`${keyword}\0\0\0\0\0`, text)),
  packedITXt: (keyword, text) => chunk("iTXt", joined(`${keyword}\0\x01\0zh\0角色\0`, deflateSync(text))),
};

/** A zip of these files. An object is written as JSON. */
export function zip(files) {
  const bytesOf = (content) => (Buffer.isBuffer(content) ? content : Buffer.from(JSON.stringify(content)));
  return Buffer.from(zipSync(Object.fromEntries(Object.entries(files).map(([name, it]) => [name, bytesOf(it)]))));
}

/** A picture of one pixel, with a card under each keyword. Text is put there as it is. */
export function png(cards = {}, kind = "tEXt") {
  return Buffer.concat([
    Buffer.from("89504e470d0a1a0a", "hex"),
    chunk("IHDR", Buffer.from([0, 0, 0, 1, 0, 0, 0, 1, 8, 0, 0, 0, 0])),
    chunk("IDAT", deflateSync(Buffer.alloc(2))),
    ...Object.entries(cards).map(([keyword, card]) => TEXT_CHUNKS[kind](keyword, encoded(card))),
    chunk("IEND", Buffer.alloc(0)),
  ]);
}

export const v1 = {
  name: "阿灯",
  description: "{{char}}守着一座灯塔。",
  personality: "话少",
  mes_example: "<START>\r\n{{user}}: 冷吗\r\n<BOT>: 还行\r\n<start>\n<USER>: 晚安\n{{Char}}: 嗯",
};

export const v2 = (data = {}) => ({ spec: "chara_card_v2", spec_version: "2.0", data: { ...v1, ...data } });
export const v3 = (data = {}) => ({ ...v2(data), spec: "chara_card_v3", spec_version: "3.0" });
