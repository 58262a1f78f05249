export { openTurn, schemaFor } from "./begin.js";
export { type BuiltPrompt, buildPrompt, toolLines, turnKindOf } from "./build-prompt.js";
export { namesIn, withCleanWords } from "./clean.js";
export { type Committed, commitDecision } from "./commit.js";
export { compose, type Prompt } from "./compose.js";
export type { TurnInput } from "./input.js";
export { askAgain, retryTurns } from "./retry.js";
