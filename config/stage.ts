import { z } from "zod";
import type { StageSettings } from "../src/stage/lines.js";
import type { Config } from "./schema.js";

export const stageSchema = z.strictObject({}).optional();

/** The part that the core may see. */
export function stageSettingsOf(_config: Config): StageSettings | undefined {
  return undefined;
}
