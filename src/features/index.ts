import type { z } from "zod";
import { callSchema, type Decision } from "../chat/decision.js";
import { type Feature, fieldsOf } from "../hooks/feature.js";
import { coreSettingsSchema, type FeatureShape } from "../ports/settings.js";
import { commands } from "./commands/index.js";
import { day } from "./day/index.js";
import { diary } from "./diary/index.js";
import { feelings } from "./feelings/index.js";
import { gestures } from "./gestures/index.js";
import { knowledge } from "./knowledge/index.js";
import { membership } from "./membership/index.js";
import { memoryTools } from "./memory-tools/index.js";
import { personaModel } from "./persona-model/index.js";
import { plugins } from "./plugins/index.js";
import { reins } from "./reins/index.js";
import { reminders } from "./reminders/index.js";
import { requests } from "./requests/index.js";
import { senses } from "./senses/index.js";
import { speech } from "./speech/index.js";
import { stage } from "./stage/index.js";
import { stickers } from "./stickers/index.js";
import { tasks } from "./tasks/index.js";
import { web } from "./web/index.js";

/** Every built-in feature. Their prompt lines, tools and rules for forgetting come in this order. */
export const FEATURES: readonly Feature[] = [
  commands,
  reins,
  memoryTools,
  web,
  knowledge,
  feelings,
  diary,
  day,
  reminders,
  requests,
  tasks, // after those that find more turns to forget, since a task's progress goes with any of them
  personaModel,
  senses,
  membership,
  gestures,
  stickers,
  speech,
  stage,
  plugins,
];

/** The bounds that the operator sets on the persona, with the keys that features add. */
export const settingsSchema = coreSettingsSchema.extend(
  Object.assign({}, ...FEATURES.map(({ settings }) => settings)) as FeatureShape,
);

/** What an answer to pending messages must be. */
export const decisionSchema: z.ZodType<Decision> = callSchema(Object.keys(fieldsOf({ features: FEATURES })), {
  hasPending: true,
});
