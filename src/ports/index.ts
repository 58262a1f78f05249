export * from "./character.js";
export * from "./connector.js";
export * from "./log.js";
export * from "./model.js";
export * from "./queue.js";
export * from "./senses.js";
export * from "./settings.js";
export * from "./speech.js";
