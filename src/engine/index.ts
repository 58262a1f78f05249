export { createEngine, Engine, type EngineOptions } from "./engine.js";
