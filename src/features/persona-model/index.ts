import type { Feature } from "../../hooks/feature.js";
import type { Erased } from "../../hooks/tables.js";
import { pauseBuild, replan } from "../../portrait/builds.js";
import { buildJob } from "../../portrait/job.js";
import { dropReadersOf } from "../../portrait/readings.js";
import type { Tx } from "../../store/transaction.js";
import { defineTexts, t } from "../../text.js";

const TEXTS = defineTexts("personaModel", { restored: t("数据已从备份恢复。", "The store was restored.") });

/** Erases all that a build made from the records. An answer on its way finds its reading gone, and is discarded. */
async function erase(tx: Tx, { records }: Erased): Promise<void> {
  const refs = [...records.keys()].map((id) => `r${id}`);
  if (await dropReadersOf(tx, refs)) await replan(tx);
}

/** Patterns found in its memory, for the operator to read and export. */
export const personaModel: Feature = {
  tables: {
    builds: { forget: "impersonal", restore: (tx) => pauseBuild(tx, TEXTS.restored) },
    readings: { forget: erase, restore: "kept" },
    readingInputs: { forget: { with: "readings" }, restore: "kept" },
    patterns: { forget: { with: "readings" }, restore: "kept" },
  },
  jobs: [{ kind: "build", create: buildJob }],
};
