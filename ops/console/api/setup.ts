import { bilibiliApi } from "./setup/bilibili.js";
import { chatApi } from "./setup/chat.js";
import { connectorsApi } from "./setup/connectors.js";
import { formApi } from "./setup/form.js";
import { settingsApi } from "./setup/settings.js";

export const setupApi = { ...settingsApi, ...connectorsApi, ...bilibiliApi, ...chatApi, ...formApi };
