export {
  type Answered,
  actOf,
  type Bubble,
  findBubble,
  listBubbles,
  moveBubble,
  pendingBubbles,
  readableOf,
  requestProof,
  STATE_NAMES,
  trailOf,
  updateBubble,
} from "./bubbles.js";
export { cancelUnsaid } from "./cancel.js";
export { enqueue } from "./enqueue.js";
export { setMuted } from "./proactive.js";
export { acceptLateOutcome } from "./receipts.js";
export { resolveBubble, VERDICTS, type Verdict } from "./resolve.js";
export { tellOwners } from "./tell-owners.js";
export { speak } from "./voice.js";
