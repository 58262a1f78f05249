import { createReadStream } from "node:fs";
import { z } from "zod";
import type { Chat } from "../src/connector/port.js";
import type { Imported } from "../src/memory/import.js";
import { parseJson } from "../src/model/answer.js";
import { readInstant } from "../src/plans/time.js";
import { Refusal } from "../src/refusal.js";

const MAX_LINE_BYTES = 1024 * 1024;
/** Large, so that a chunk holds several lines of each conversation even where thousands are interleaved. */
const CHUNK_BYTES = 4 * 1024 * 1024;
const NEWLINE = 0x0a;
/** As seconds this is the year 5138, and as milliseconds 1973. */
const SECONDS_END = 1e11;

const idSchema = z
  .union([z.int(), z.string().min(1).max(256)], { error: "write a string, or a whole number of up to 15 digits" })
  .transform(String);

const lineSchema = z.object({
  conversation: z.string().regex(/^[\w-]{1,32}:(private|group|comments|live):[\w.@-]{1,64}$/, {
    error: "write it as in qq:group:500 or qq:private:20001",
  }),
  id: idSchema,
  speaker: z.object({
    id: idSchema
      .transform((id) => (/^\d+$/.test(id) ? `qq:${id}` : id))
      .pipe(z.string().regex(/^[\w-]{1,32}:[\w.@-]{1,64}$/, { error: "write it as in qq:20001" })),
    name: z
      .string()
      .nullish()
      .transform((name) => (name ?? "").slice(0, 64)),
  }),
  at: z.union(
    [
      z
        .number()
        .positive()
        .max(SECONDS_END * 1000),
      z.string(),
    ],
    { error: "write ISO 8601, or epoch seconds or milliseconds" },
  ),
  text: z.string(),
});

export type Line = { number: number; bytesRead: number } & ({ message: Imported } | { problem: string });

function readLine(bytes: Buffer, timezone: string): { message: Imported } | { problem: string } | null {
  if (bytes.length > MAX_LINE_BYTES) return { problem: "is over 1 MiB" };
  let text: string;
  try {
    text = decoder.decode(bytes);
  } catch {
    return { problem: "is not UTF-8" };
  }
  if (!text.trim()) return null;
  const json = parseJson(text);
  if (json === undefined) return { problem: "is not JSON; write one object on each line" };
  const { data, error } = lineSchema.safeParse(json);
  if (!data) return { problem: error.issues.map(({ path, message }) => `${path.join(".")}: ${message}`).join("; ") };
  const at =
    typeof data.at === "number"
      ? Math.round(data.at * (data.at < SECONDS_END ? 1000 : 1))
      : /^\d{4}-/.test(data.at)
        ? readInstant(data.at, 0, timezone)
        : null;
  if (at === null) return { problem: "at: write ISO 8601, or epoch seconds or milliseconds" };
  const [connector = "", kind, peer = ""] = data.conversation.split(":");
  return {
    message: {
      connector,
      chat: { kind: kind as Chat["kind"], peer },
      id: data.id,
      speaker: data.speaker,
      at,
      text: data.text,
    },
  };
}

const decoder = new TextDecoder("utf-8", { fatal: true });

/** The lines of a history file, a chunk at a time, in flat memory. A time without an offset is in `timezone`. */
export async function* readHistory(file: string, timezone: string): AsyncGenerator<Line[]> {
  let [rest, number, bytesRead]: [Buffer, number, number] = [Buffer.alloc(0), 0, 0];
  const toLines = (bytes: Buffer): Line[] => {
    const line = readLine(bytes, timezone);
    number++;
    return line ? [{ ...line, number, bytesRead }] : [];
  };
  for await (const chunk of createReadStream(file, { highWaterMark: CHUNK_BYTES }) as AsyncIterable<Buffer>) {
    if (bytesRead === 0 && chunk.subarray(0, 8).includes(0))
      throw new Refusal(`${file} is not UTF-8 text. In Notepad choose Save As, and UTF-8 under Encoding.`);
    bytesRead += chunk.length;
    const lines: Line[] = [];
    rest = Buffer.concat([rest, chunk]);
    for (let end = rest.indexOf(NEWLINE); end >= 0; end = rest.indexOf(NEWLINE)) {
      lines.push(...toLines(rest.subarray(0, end)));
      rest = rest.subarray(end + 1);
    }
    rest = rest.subarray(0, MAX_LINE_BYTES + 1); // enough to know that it is too long
    yield lines;
  }
  yield toLines(rest);
}
