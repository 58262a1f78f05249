export { parseJson, QUALITIES, type Quality, type Reading } from "./answer.js";
export { NO_ATTEMPTS, NO_ROOM } from "./attempts.js";
export { type Spend, spendOf, usedBy } from "./budget.js";
export { checkCaps, closeCall, openCall } from "./calls.js";
export { resumeAll } from "./pauses.js";
export { type Probe, probe } from "./probe.js";
