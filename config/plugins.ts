import { z } from "zod";
import { t, worded } from "../src/base/index.js";
import { PLUGIN_NAME } from "../src/features/plugins/index.js";

const pluginSchema = z.strictObject({
  from: z.string().trim().min(1),
  options: z.record(z.string(), z.unknown()).default({}),
});

/** By name. Only this file can name a plugin. */
export const pluginsSchema = z
  .record(z.string(), pluginSchema)
  .refine((plugins) => Object.keys(plugins).every((name) => PLUGIN_NAME.test(name)), {
    error: worded(
      t("插件的名字请用不超过 32 个字母、数字、- 或 _", "name each plugin with up to 32 letters, digits, - or _"),
    ),
  })
  .default({});
