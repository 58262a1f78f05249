import { promisify } from "node:util";
import { runInNewContext } from "node:vm";
import { crc32, deflate } from "node:zlib";
import { GifReader } from "omggif";
import type { Media } from "../../src/ports/index.js";

/** A few bytes of GIF can claim gigabytes of pixels. */
const MAX_PIXELS = 2048 * 2048;
const MAX_DECODING_MS = 1000;
const PNG_SIGNATURE = Buffer.from("89504e470d0a1a0a", "hex");
/** Eight bits each of red, green, blue and alpha, not interlaced. */
const PNG_RGBA = Buffer.from([8, 6, 0, 0, 0]);

interface Frame {
  width: number;
  height: number;
  rgba: Buffer;
}

function firstFrame(gif: Uint8Array): Frame | undefined {
  const reader = new GifReader(gif);
  const { width, height } = reader;
  if (![reader, reader.frameInfo(0)].every((it) => it.width * it.height > 0 && it.width * it.height <= MAX_PIXELS))
    return undefined;
  // White, since a model may read transparency as black, and lose a sticker's black words in it.
  const rgba = Buffer.alloc(width * height * 4, 0xff);
  // The decoder loops for ever on some damaged files, and only a script can be given a time limit.
  runInNewContext("reader.decodeAndBlitFrameRGBA(0, rgba)", { reader, rgba }, { timeout: MAX_DECODING_MS });
  return { width, height, rgba };
}

function uint32(value: number): Buffer {
  const bytes = Buffer.alloc(4);
  bytes.writeUInt32BE(value);
  return bytes;
}

function chunk(type: string, ...data: Buffer[]): Buffer {
  const body = Buffer.concat([Buffer.from(type), ...data]);
  return Buffer.concat([uint32(body.length - type.length), body, uint32(crc32(body))]);
}

async function toPng({ width, height, rgba }: Frame): Promise<Buffer> {
  const stride = width * 4;
  // Each row begins with a zero, for "no filter".
  const rows = Buffer.alloc((stride + 1) * height);
  for (let y = 0; y < height; y++) rgba.copy(rows, y * (stride + 1) + 1, y * stride, (y + 1) * stride);
  return Buffer.concat([
    PNG_SIGNATURE,
    chunk("IHDR", uint32(width), uint32(height), PNG_RGBA),
    chunk("IDAT", await promisify(deflate)(rows)),
    chunk("IEND"),
  ]);
}

/** Several providers refuse GIFs, so one becomes a PNG of its first frame. If that fails, it takes its chance as it is. */
export async function toStill(picture: Media): Promise<Media> {
  try {
    const frame = picture.type === "image/gif" && firstFrame(picture.bytes);
    return frame ? { type: "image/png", bytes: await toPng(frame) } : picture;
  } catch {
    return picture;
  }
}
