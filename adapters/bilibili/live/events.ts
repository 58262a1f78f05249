import { z } from "zod";
import { SECOND, type Segment } from "../../../src/base/index.js";
import { parseExact } from "../fields.js";

const MAX_COMMAND_BYTES = 256 * 1024;
const MAX_TEXT = 1000;
const MAX_LABEL = 64;
/** As seconds this is the year 5138, and as milliseconds 1973. */
const SECONDS_END = 1e11;
const LEADING_NAME = /^\{"cmd":"(\w+)[":]/;
const LEADING_BYTES = 100;
const MEMBERSHIPS: Record<string, string> = { 1: "总督", 2: "提督", 3: "舰长" };

/** Something that one viewer said or gave. */
export interface Said {
  kind: "said";
  platformId: string;
  viewer: { id: string; name: string };
  sentAt: number | undefined;
  segments: Segment[];
  isPaid: boolean;
}

export type LiveEvent =
  | Said
  | { kind: "withdrawn"; platformId: string }
  | { kind: "muted"; uid: string }
  /** The room treats this connection as logged out, and hides who is speaking. */
  | { kind: "masked" }
  | { kind: "session_ended"; session: string };

/** How to read each command that matters, by its name. */
export type Commands = ReadonlyMap<string, z.ZodType<LiveEvent[]>>;

export const opaqueId = z.string().regex(/^[\w-]{1,128}$/);
export const words = z.string().max(MAX_TEXT);
export const yuan = z.string().regex(/^\d{1,9}(\.\d{1,3})?$/);
export const label = z
  .string()
  .transform((text) => [...text.replace(/[\s\p{Cc}]+/gu, " ").trim()].slice(0, MAX_LABEL).join(""));
export const membership = z
  .string()
  .transform((level) => (Object.hasOwn(MEMBERSHIPS, level) && MEMBERSHIPS[level]) || "大航海");
/** To epoch milliseconds. A message is worth having without its time. */
export const time = z
  .string()
  .regex(/^[1-9]\d{0,12}$/)
  .transform((text) => (Number(text) < SECONDS_END ? Number(text) * SECOND : Number(text)))
  .optional()
  .catch(undefined);

/** Most commands keep their fields under `data`. */
export function withData<T>(data: z.ZodType<T>, toEvents: (data: T) => LiveEvent[]): z.ZodType<LiveEvent[]> {
  return z.object({ data }).transform((command) => toEvents(command.data));
}

const named = z.object({ cmd: z.string().optional() });

/** No events for a command that does not matter, and undefined for one that cannot be read. */
export function decodeCommand(commands: Commands, body: Buffer): LiveEvent[] | undefined {
  // Most of a room's traffic is of no use, and can be told by its first bytes.
  const leadingName = LEADING_NAME.exec(body.toString("latin1", 0, LEADING_BYTES))?.[1];
  if (leadingName && !commands.has(leadingName)) return [];
  if (body.length > MAX_COMMAND_BYTES) return undefined;
  const command = parseExact(body.toString());
  const head = named.safeParse(command).data;
  if (!head) return undefined;
  const schema = commands.get(head.cmd?.split(":", 1)[0] ?? "");
  return schema ? schema.safeParse(command).data : [];
}

type Origin = Pick<Said, "viewer" | "sentAt">;

export function danmaku(id: string, origin: Origin, text: string, isSticker: boolean, to: Segment[] = []): Said[] {
  if (text.trim() === "") return [];
  const body: Segment = isSticker
    ? { kind: "media", media: "sticker", label: label.parse(text) }
    : { kind: "text", text };
  return [{ kind: "said", platformId: id, ...origin, segments: [...to, body], isPaid: false }];
}

export function superChat(id: string, origin: Origin, price: string, text: string): Said {
  const segments: Segment[] = [{ kind: "media", media: "paid", label: `¥${price}` }];
  if (text.trim() !== "") segments.push({ kind: "text", text });
  return { kind: "said", platformId: `paid-${id}`, ...origin, segments, isPaid: true };
}

export function withdrawnSuperChat(id: string): LiveEvent {
  return { kind: "withdrawn", platformId: `paid-${id}` };
}

export function gift(id: string, origin: Origin, name: string, count: string): Said {
  const segments: Segment[] = [{ kind: "media", media: "gift", label: `${name} ×${count}` }];
  return { kind: "said", platformId: `gift-${id}`, ...origin, segments, isPaid: true };
}

/** The uid of a viewer whom the room does not name. */
export const NOBODY = "0";
