import type { Feature } from "../../hooks/feature.js";
import { waitingDrafts } from "../../outbox/drafts.js";
import { COMMANDS } from "./commands.js";
import { digestJob, requestDigest } from "./digest.js";

export { chatNamed, endOf } from "./chats.js";
export * from "./controls.js";

declare module "../../hooks/feature.js" {
  interface FeatureStatus {
    drafts: { waiting: number };
  }
}

/** The operator's controls over one chat, person or draft. The core enforces them, and this is how they are given. */
export const reins: Feature = {
  commands: COMMANDS,
  jobs: [{ kind: "drafts", create: digestJob }],
  on: { drafted: requestDigest },
  status: async (session) => ({ drafts: { waiting: (await waitingDrafts(session)).length } }),
};
