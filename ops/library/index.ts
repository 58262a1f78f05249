// All that the package exports. Each name here is promised for good.

export type { Clock } from "../../src/base/index.js";
export type {
  Plugin,
  PluginAnswer,
  PluginCommand,
  PluginCommandCall,
  PluginNoticeCall,
  PluginStorage,
  PluginTool,
  PluginToolCall,
} from "../../src/features/plugins/index.js";
export type { Config } from "./config.js";
export type { Delivery } from "./host/deliveries.js";
export type { Decision, Host, ModelPort, Receipt } from "./host/port.js";
export type { PendingPage } from "./host/turns.js";
export { PersonaRuntime } from "./runtime.js";
export type { RuntimeOptions } from "./wiring.js";
