import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import type { z } from "zod";
import { renamePatiently } from "../files/rename.js";

/** What one connector keeps in the home. Commands run in other processes, and reach the bridge through these. */
export type Files = Record<"login" | "device" | "pauses" | "resume", string>;

export function filesOf(folder: string, id: string): Files {
  const stem = join(folder, "bilibili", id);
  return {
    login: `${stem}.json`,
    device: `${stem}.device.json`,
    pauses: `${stem}.pauses.json`,
    resume: `${stem}.resume`,
  };
}

/** Undefined if the file is missing or damaged. */
export function readJson<T>(file: string, schema: z.ZodType<T>): T | undefined {
  try {
    return schema.parse(JSON.parse(readFileSync(file, "utf8")));
  } catch {
    return undefined;
  }
}

/** Whole or not at all, and for the owner's eyes only. */
export function writeJson(file: string, value: unknown): void {
  const part = `${file}.${process.pid}.part`;
  mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
  writeFileSync(part, JSON.stringify(value), { mode: 0o600, flush: true });
  renamePatiently(part, file);
}
