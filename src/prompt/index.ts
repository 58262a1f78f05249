export { budgetFor, costOf, fitWithin } from "./character-budget.js";
export { overusedPhrases } from "./habits.js";
export { USUAL } from "./reminders.js";
export { wordingFor } from "./sections.js";
export type { Said } from "./transcript.js";
export { zh } from "./wording.js";
