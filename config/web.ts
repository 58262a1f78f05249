import { z } from "zod";
import { t, worded } from "../src/base/index.js";
import { hostSchema } from "./senses.js";
import { secretSchema, urlSchema } from "./values.js";

const baseUrl = urlSchema(/^https?$/, "http://127.0.0.1:8888");
const apiKey = secretSchema.min(1, { error: worded(t("不能为空", "is empty")) });

const searchSchema = z.discriminatedUnion("provider", [
  z.strictObject({ provider: z.literal("searxng"), baseUrl }),
  z.strictObject({ provider: z.literal("bocha"), apiKey, baseUrl: baseUrl.default("https://api.bochaai.com") }),
  z.strictObject({ provider: z.literal("tavily"), apiKey, baseUrl: baseUrl.default("https://api.tavily.com") }),
]);

export const webSchema = z
  .strictObject({
    read: z.boolean().default(false),
    search: searchSchema.optional(),
    allowHosts: z.array(hostSchema).default([]),
    perDay: z.int().min(0).max(10_000).default(200),
    perChatPerDay: z.int().min(0).max(10_000).default(40),
  })
  .prefault({});
