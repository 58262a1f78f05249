export { createEngine, Engine, type EngineOptions } from "./engine.js";
export { needRoom } from "./store-watch.js";
