export * from "./clock.js";
export * from "./local-time.js";
export * from "./quoting.js";
export * from "./read-time.js";
export * from "./recent.js";
export * from "./segment.js";
export * from "./text.js";
