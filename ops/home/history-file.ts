import { createReadStream, readFileSync, statSync } from "node:fs";
import { z } from "zod";
import { stock, textOf } from "../../config/problem.js";
import { both, joined } from "../../config/wording.js";
import { DAY, prefixOf, readInstant, systemClock, type Text, t, UserError, worded } from "../../src/base/index.js";
import type { Imported } from "../../src/inbox/index.js";
import type { Chat } from "../../src/ports/index.js";

const MAX_LINE_BYTES = 1024 * 1024;
const MAX_LIST_MIB = 64;
/** Large, so that a chunk holds several lines of each conversation even where thousands are interleaved. */
const CHUNK_BYTES = 4 * 1024 * 1024;
const NEWLINE = 0x0a;
/** As seconds this is the year 5138, and as milliseconds 1973. */
const SECONDS_END = 1e11;
const EARLIEST = Date.UTC(1990, 0);
const STAMP =
  /^(\d{4})[-/.年](\d\d?)[-/.月](\d\d?)日?(?:(?:T|\s+|(?<=日))(\d\d?):(\d\d)(?::(\d\d)(\.\d+)?)?\s*(.*))?$/i;
const ZONE = /^(?:Z|(?:UTC|GMT)?(?:([+-])(\d\d?):?(\d\d)?)?)$/i;
/** The start of a list, or of an object that is spread over lines. */
const ONE_VALUE = /^\s*(\[\s*[{\]]|\{\s*\n\s*")/;

const TIME_FIX = t(
  "请写成 ISO 8601 格式，例如 2026-05-01T09:00:00+08:00，或者秒或毫秒时间戳",
  "write ISO 8601, as in 2026-05-01T09:00:00+08:00, or epoch seconds or milliseconds",
);
const SAVE_AS = t("请在记事本里选“另存为”，编码选 UTF-8。", "In Notepad choose Save As, and UTF-8 under Encoding.");

/** An id is ASCII, whatever keyboard typed it. */
function narrow(id: string): string {
  return id.normalize("NFKC").trim();
}

const idSchema = z
  .union([z.int(), z.string().min(1).max(256)], {
    error: worded(t("请填写字符串，或不超过 15 位的整数", "write a string, or a whole number of up to 15 digits")),
  })
  .transform(String);

const lineSchema = z.object({
  conversation: z
    .string()
    .overwrite(narrow)
    .regex(/^[\w-]{1,32}:(private|group|comments|live):[\w.@-]{1,64}$/, {
      error: worded(
        t("请写成 qq:group:500 或 qq:private:20001 这样", "write it as in qq:group:500 or qq:private:20001"),
      ),
    }),
  id: idSchema,
  speaker: z.object({
    id: idSchema
      .transform((id) => narrow(id).replace(/^(?:qq:)?(\d+)$/i, "qq:$1"))
      .pipe(
        z.string().regex(/^[\w-]{1,32}:[\w.@-]{1,64}$/, {
          error: worded(t("请写成 qq:20001 这样", "write it as in qq:20001")),
        }),
      ),
    name: z
      .string()
      .nullish()
      .transform((name) => prefixOf((name ?? "").replace(/\p{Cc}+/gu, " ").trim(), 64)),
  }),
  at: z.union([z.number(), z.string()], { error: worded(TIME_FIX) }),
  text: z.string(),
});

type Reading = { message: Imported } | { problem: Text };
/** `place` is a line's number, or an entry's in a JSON list. */
export type Line = { place: Text; bytesRead: number } & Reading;

/** ISO 8601 for a time that is written year first, as strftime, a spreadsheet or a Chinese program has it. */
function toIso(text: string): string | undefined {
  const [, year, month, day, hour, minute, second = "0", fraction = "", zone = ""] = STAMP.exec(text) ?? [];
  const [isZone, sign, hours, minutes] = ZONE.exec(zone) ?? [];
  if (!year || isZone === undefined) return undefined;
  const two = (digits = "0"): string => digits.padStart(2, "0");
  const offset = sign ? `${sign}${two(hours)}:${two(minutes)}` : zone && "Z";
  return `${year}-${two(month)}-${two(day)}T${two(hour)}:${two(minute)}:${two(second)}${fraction}${offset}`;
}

function instantOf(written: number | string, timezone: string): number | null {
  const text = String(written).slice(0, 64).normalize("NFKC").trim();
  if (!/^\d+(\.\d+)?$/.test(text)) return readInstant(toIso(text), 0, timezone);
  const at = Math.round(Number(text) * (Number(text) < SECONDS_END ? 1000 : 1));
  // Such as 20260501, 20260501090000 or a spreadsheet's count of days, which are no epoch times.
  return at < EARLIEST || at > systemClock.now() + 365 * DAY ? null : at;
}

function readMessage(json: unknown, timezone: string): Reading {
  const { data, error } = lineSchema.safeParse(json, { error: stock });
  if (!data)
    return {
      problem: joined(
        error.issues.map((issue) => joined([issue.path.join("."), textOf(issue)], ": ")),
        t("；", "; "),
      ),
    };
  const at = instantOf(data.at, timezone);
  if (at === null) return { problem: both`at: ${TIME_FIX}` };
  const [connector = "", kind, peer = ""] = data.conversation.split(":");
  const { id, speaker, text } = data;
  return { message: { connector, chat: { kind: kind as Chat["kind"], peer }, id, speaker, at, text } };
}

const decoder = new TextDecoder("utf-8", { fatal: true });

/** Undefined for blank text. A comma may follow, as it does on a line that was cut from a list. */
function parse(bytes: Buffer): { json: unknown } | { problem: Text } | undefined {
  let text = "";
  try {
    text = decoder.decode(bytes).trim();
    return text ? { json: JSON.parse(text.replace(/,$/, "")) } : undefined;
  } catch (error) {
    if (!(error instanceof SyntaxError))
      return { problem: t(`不是 UTF-8 编码。${SAVE_AS.zh}`, `is not UTF-8. ${SAVE_AS}`) };
    if (/[“”：，｛｝]/.test(text.replace(/"[^"]*"/g, "")))
      return {
        problem: t(
          "不是 JSON，引号、冒号、逗号和花括号都请用英文半角的",
          "is not JSON; write plain quotes, colons, commas and braces, not curly or full-width ones",
        ),
      };
    return { problem: t("不是 JSON，请每行写一个对象", "is not JSON; write one object on each line") };
  }
}

/** A file that is one JSON value has to be read whole. */
function readWhole(file: string, timezone: string): Line[] {
  const bytesRead = statSync(file).size;
  const read =
    bytesRead > MAX_LIST_MIB * 1024 * 1024
      ? { problem: t(`超过了 ${MAX_LIST_MIB} MiB`, `is over ${MAX_LIST_MIB} MiB`) }
      : parse(readFileSync(file));
  if (!read || "problem" in read)
    throw new UserError(
      t(
        `${file} 是一个 JSON 列表，不是每行一个对象，而且${read?.problem.zh}`,
        `${file} is laid out as a JSON list, not as one object a line, and ${read?.problem}`,
      ),
    );
  return [read.json].flat().map((json, index) => ({
    ...readMessage(json, timezone),
    place: t(`第 ${index + 1} 条`, `Entry ${index + 1}`),
    bytesRead,
  }));
}

/** The lines of a history file, a chunk at a time, in flat memory. A time without an offset is in `timezone`. */
export async function* readHistory(file: string, timezone: string): AsyncGenerator<Line[]> {
  let [rest, number, bytesRead]: [Buffer, number, number] = [Buffer.alloc(0), 0, 0];
  const toLines = (bytes: Buffer): Line[] => {
    const read = bytes.length > MAX_LINE_BYTES ? { problem: t("超过了 1 MiB", "is over 1 MiB") } : parse(bytes);
    number++;
    const place = t(`第 ${number} 行`, `Line ${number}`);
    return read ? [{ ...("json" in read ? readMessage(read.json, timezone) : read), place, bytesRead }] : [];
  };
  for await (const chunk of createReadStream(file, { highWaterMark: CHUNK_BYTES }) as AsyncIterable<Buffer>) {
    if (bytesRead === 0 && chunk.subarray(0, 8).includes(0))
      throw new UserError(t(`${file} 不是 UTF-8 文本。${SAVE_AS.zh}`, `${file} is not UTF-8 text. ${SAVE_AS}`));
    if (bytesRead === 0 && ONE_VALUE.test(chunk.toString("utf8", 0, 256))) return yield readWhole(file, timezone);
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
