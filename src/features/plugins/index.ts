import type { Feature } from "../../hooks/feature.js";
import { tables } from "./tables.js";

export { blamePlugin } from "./guard.js";
export { loadPlugins, type PluginSource } from "./load.js";
export {
  PLUGIN_NAME,
  type Plugin,
  type PluginAnswer,
  type PluginCommand,
  type PluginCommandCall,
  type PluginNoticeCall,
  type PluginStorage,
  type PluginTool,
  type PluginToolCall,
} from "./plugin.js";

/** What plugins have stored, which forgetting must reach whether or not they are loaded. `loadPlugins` gives the rest. */
export const plugins: Feature = { tables };
