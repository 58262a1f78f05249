import { crc32, deflateSync } from "node:zlib";

function chunk(type, data) {
  const framed = Buffer.concat([Buffer.alloc(4), Buffer.from(type), data, Buffer.alloc(4)]);
  framed.writeUInt32BE(data.length);
  framed.writeUInt32BE(crc32(framed.subarray(4, -4)), framed.length - 4);
  return framed;
}

/** A picture of one pixel, with a card under each keyword. */
export function png(cards = {}) {
  const encoded = (card) => Buffer.from(JSON.stringify(card)).toString("base64");
  return Buffer.concat([
    Buffer.from("89504e470d0a1a0a", "hex"),
    chunk("IHDR", Buffer.from([0, 0, 0, 1, 0, 0, 0, 1, 8, 0, 0, 0, 0])),
    chunk("IDAT", deflateSync(Buffer.alloc(2))),
    ...Object.entries(cards).map(([keyword, card]) => chunk("tEXt", Buffer.from(`${keyword}\0${encoded(card)}`))),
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
