import { t } from "../../base/text.js";
import type { Feature, StatusRow } from "../../hooks/feature.js";
import { waitingDrafts } from "../../outbox/drafts.js";
import { COMMANDS } from "./commands.js";
import { dailyJob, digestAtSchema, requestDaily } from "./daily.js";
import { digestJob, requestDigest } from "./digest.js";
import { readStanding, type Standing, standingRows } from "./standing.js";

export { chatNamed, chattinessOf, endOf, hoursOf } from "./chats.js";
export * from "./controls.js";
export { spendText } from "./daily.js";
export { readStanding, standingRows } from "./standing.js";

declare module "../../hooks/feature.js" {
  interface FeatureStatus {
    drafts: { waiting: number };
    reins: Standing;
  }
}

const LISTED_IN_STATUS = 10;

/** The operator's controls over one chat, person or draft. The core enforces them, and this is how they are given. */
export const reins: Feature = {
  settings: { digestAt: digestAtSchema },
  commands: COMMANDS,
  jobs: [
    { kind: "drafts", create: digestJob },
    { kind: "digest", create: dailyJob },
  ],
  on: { drafted: requestDigest, configured: requestDaily },
  status: async (session) => ({
    drafts: { waiting: (await waitingDrafts(session)).length },
    reins: await readStanding(session),
  }),
  describeStatus({ drafts: { waiting }, reins }, settings) {
    const drafts: StatusRow = [t("草稿", "Drafts"), t(`${waiting} 份在等你`, `${waiting} waiting for you`)];
    return [...(waiting > 0 ? [drafts] : []), ...standingRows(reins, settings, LISTED_IN_STATUS)];
  },
};
