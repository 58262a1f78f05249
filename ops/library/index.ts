// All that the package exports. Each name here is promised for good.
export type { Decision, Host, ModelPort, Receipt } from "../../adapters/host/port.js";
export type { Clock } from "../../src/clock.js";
export type { Delivery } from "../../src/host/deliveries.js";
export type { PendingPage } from "../../src/host/pages.js";
export type { Config } from "./config.js";
export { PersonaRuntime } from "./runtime.js";
export type { RuntimeOptions } from "./wiring.js";
