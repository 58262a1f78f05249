import { z } from "zod";
import type { SenseSettings } from "../src/senses/port.js";
import type { Config } from "./schema.js";

export const sensesSchema = z.strictObject({}).optional();

/** The part that the core may see. */
export function senseSettingsOf(_config: Config): SenseSettings | undefined {
  return undefined;
}
