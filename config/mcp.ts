import { z } from "zod";
import { t, worded } from "../src/base/index.js";
import { secretSchema, urlSchema } from "./values.js";

const serverSchema = z
  .strictObject({
    command: z.string().trim().min(1).optional(),
    args: z.array(z.string()).default([]),
    env: z.record(z.string(), z.string()).default({}),
    url: urlSchema(/^https?$/, "https://example.com/mcp").optional(),
    headers: z.record(z.string(), secretSchema).default({}),
    timeoutSeconds: z.number().positive().max(600).default(30),
    tellWhoAsks: z.boolean().default(false),
  })
  .refine(({ command, url }) => (command === undefined) !== (url === undefined), {
    error: worded(t("command 和 url 必须填且只能填一个", "write exactly one of command and url")),
  });

/** By name. Only this file can name a server. */
export const mcpSchema = z
  .record(z.string(), serverSchema)
  .refine((servers) => Object.keys(servers).every((name) => /^[\w-]{1,32}$/.test(name)), {
    error: worded(
      t("服务器的名字请用不超过 32 个字母、数字、- 或 _", "name each server with up to 32 letters, digits, - or _"),
    ),
  })
  .default({});
