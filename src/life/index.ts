export { wakeExplicitly } from "./sleep.js";
export { type PendingGroup, pendingByPerson } from "./summary.js";
