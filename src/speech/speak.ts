import type { Speak } from "./port.js";

/** Null if synthesis failed, was silent or is over a cap. Never rejects. */
export const speak: Speak = async () => null;
