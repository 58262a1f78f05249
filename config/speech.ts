import { z } from "zod";
import type { SpeechSettings } from "../src/speech/port.js";
import type { Config } from "./schema.js";

export const speechSchema = z.strictObject({}).optional();

/** The part that the core may see. */
export function speechSettingsOf(_config: Config): SpeechSettings | undefined {
  return undefined;
}
