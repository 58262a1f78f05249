import { z } from "zod";
import { secretSchema, urlSchema } from "./values.js";

const serverSchema = z
  .strictObject({
    command: z.string().trim().min(1).optional(),
    args: z.array(z.string()).default([]),
    env: z.record(z.string(), z.string()).default({}),
    url: urlSchema(/^https?$/, "https://example.com/mcp").optional(),
    headers: z.record(z.string(), secretSchema).default({}),
    timeoutSeconds: z.number().positive().max(600).default(30),
  })
  .refine(({ command, url }) => (command === undefined) !== (url === undefined), {
    error: "write exactly one of command and url",
  });

/** By name. Only this file can name a server. */
export const mcpSchema = z
  .record(z.string(), serverSchema)
  .refine((servers) => Object.keys(servers).every((name) => /^[\w-]{1,32}$/.test(name)), {
    error: "name each server with up to 32 letters, digits, - or _",
  })
  .default({});
