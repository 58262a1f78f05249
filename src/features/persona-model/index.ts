import { defineTexts, t } from "../../base/text.js";
import type { Feature } from "../../hooks/feature.js";
import type { Erased } from "../../hooks/tables.js";
import type { Tx } from "../../store/transaction.js";
import { pauseBuild, replan, SCHEDULE } from "./builds.js";
import { buildJob } from "./job.js";
import { dropReadersOf } from "./readings.js";
import { adoptSchedule, scheduleJob, scheduleSchema } from "./schedule.js";

export { findBuild, startBuild, stopByHand } from "./builds.js";
export { type Evidence, evidenceFor, REF } from "./evidence.js";
export { humanText } from "./human.js";
export { estimateBuild } from "./plan.js";
export { RAW, redactedView } from "./redact.js";
export { type Point, SCHEMA_VERSION, type ShownPattern } from "./schema.js";
export { CURSOR, readRoot, SECTIONS, type Sight, walk } from "./sections.js";
export { readBuild, readTotals, snapshotText } from "./snapshot.js";

const TEXTS = defineTexts("personaModel", { restored: t("数据已从备份恢复。", "The store was restored.") });

/** Erases all that a build made from the records. An answer on its way finds its reading gone, and is discarded. */
async function erase(tx: Tx, { records }: Erased): Promise<void> {
  const refs = [...records.keys()].map((id) => `r${id}`);
  if (await dropReadersOf(tx, refs)) await replan(tx);
}

/** Patterns found in its memory, for the operator to read and export. */
export const personaModel: Feature = {
  settings: { personaModel: scheduleSchema },
  tables: {
    builds: { forget: "impersonal", restore: (tx) => pauseBuild(tx, TEXTS.restored) },
    readings: { forget: erase, restore: "kept" },
    readingInputs: { forget: { with: "readings" }, restore: "kept" },
    patterns: { forget: { with: "readings" }, restore: "kept" },
  },
  jobs: [
    { kind: "build", create: buildJob },
    { kind: SCHEDULE.kind, create: scheduleJob },
  ],
  on: { configured: adoptSchedule },
};
