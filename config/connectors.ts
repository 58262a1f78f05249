import { z } from "zod";
import { chatRulesSchema, peerSchema } from "../src/settings.js";
import { type Address, listenSchema, secretSchema, tokenSchema, urlSchema } from "./values.js";

/** An id opens every conversation's key, as in `qq:group:500`. */
const idSchema = z
  .string()
  .regex(/^[\w-]{1,32}$/, { error: "use up to 32 letters, digits, - or _, such as qq" })
  .refine((id) => id !== "terminal" && id !== "console", {
    error: "is reserved for your own chat with the persona; choose another id",
  });

const DIGITS = /^[1-9]\d*$/;

const rules = chatRulesSchema.shape;

const onebotSchema = z
  .strictObject({
    type: z.literal("onebot"),
    id: idSchema,
    listen: listenSchema.optional(),
    url: urlSchema(/^wss?$/, "ws://127.0.0.1:3001").optional(),
    token: tokenSchema,
    account: peerSchema.refine((id) => DIGITS.test(id), { error: "write the persona's QQ number" }).optional(),
    ...chatRulesSchema.omit({ liveCallsPerHour: true }).shape,
  })
  .refine(({ listen, url }) => (listen === undefined) !== (url === undefined), {
    error: "write exactly one of listen (the QQ client connects to the bridge) and url (the bridge connects to it)",
    when: () => true,
  })
  // `deny: [500，501]`, with a Chinese comma, is one entry that would silently match no group.
  .superRefine(({ groups }, context) => {
    for (const group of Object.keys(groups.chattiness).filter((key) => !DIGITS.test(key))) {
      const message = "write a group number, a plain colon and a space, such as { 500: 0.25 }";
      context.addIssue({ code: "custom", path: ["groups", "chattiness", group], message });
    }
    for (const list of ["allow", "deny"] as const) {
      groups[list]?.forEach((group, index) => {
        if (DIGITS.test(group)) return;
        const message = "write group numbers with plain commas between them, such as [500, 501]";
        context.addIssue({ code: "custom", path: ["groups", list, index], message });
      });
    }
  });

const originSchema = (example: string): z.ZodType<string, string> =>
  urlSchema(/^https?$/, example).transform((url) => url.replace(/\/+$/, ""));
const numberSchema = (what: string): z.ZodType<string> =>
  peerSchema.refine((id) => DIGITS.test(id), { error: `write ${what}, in digits` });
const filledSchema = secretSchema.min(1, { error: "is empty" });

const qqOfficialSchema = z.strictObject({
  type: z.literal("qq-official"),
  id: idSchema,
  appId: numberSchema("the bot's AppID"),
  secret: filledSchema,
  apiUrl: originSchema("https://api.bot.qq.com").prefault("https://api.bot.qq.com"),
  tokenUrl: originSchema("https://api.bot.qq.com").prefault("https://api.bot.qq.com"),
  activeMessages: z
    .strictObject({ private: z.boolean().default(false), groups: z.boolean().default(false) })
    .prefault({}),
  groups: rules.groups,
  chattiness: rules.chattiness,
  proactive: rules.proactive,
});

const bilibiliSchema = z.strictObject({
  type: z.literal("bilibili"),
  id: idSchema,
  acceptRisk: z.boolean().default(false),
  cookie: filledSchema.optional(),
  privateMessages: z.boolean().default(true),
  comments: z.boolean().default(true),
  rooms: z.array(numberSchema("room numbers with plain commas between them")).max(10).default([]),
  openLive: z
    .strictObject({
      accessKeyId: filledSchema,
      accessKeySecret: filledSchema,
      appId: numberSchema("the project's id"),
      code: filledSchema,
    })
    .optional(),
  userAgent: filledSchema.optional(),
  origin: originSchema("http://127.0.0.1:9000").optional(),
  pollSeconds: z.number().positive().max(3600).optional(),
  chattiness: rules.chattiness,
  liveCallsPerHour: rules.liveCallsPerHour,
  proactive: rules.proactive,
});

const connectorSchema = z.discriminatedUnion("type", [onebotSchema, qqOfficialSchema, bilibiliSchema]);

export type ConnectorConfig = z.output<typeof connectorSchema>;

export type ConnectorOf<Type> = Extract<ConnectorConfig, { type: Type }>;

export function listenOf(connector: ConnectorConfig): Address | undefined {
  return connector.type === "onebot" ? connector.listen : undefined;
}

export function isSameAddress(a: Address | undefined, b: Address | undefined): boolean {
  // Port 0 asks the system for a free port, which is a different one each time.
  return a !== undefined && a.port !== 0 && a.host === b?.host && a.port === b.port;
}

function checkDistinct(connectors: ConnectorConfig[], context: z.RefinementCtx): void {
  connectors.forEach((connector, index) => {
    const refuse = (key: string, message: string): void =>
      context.addIssue({ code: "custom", path: [index, key], message });
    const isEarlier = (other: ConnectorConfig): boolean => connectors.indexOf(other) < index;
    if (connectors.some((other) => isEarlier(other) && other.id === connector.id))
      refuse("id", "an earlier connector has this id; choose another");
    if (connector.type !== "onebot") return;

    const { listen, account } = connector;
    const sharing = connectors
      .filter((other) => other.type === "onebot")
      .filter((other) => isSameAddress(listen, other.listen));
    if (sharing.length > 1 && !account) {
      refuse("account", "is missing; connectors that share a listen address each need their own QQ number");
    } else if (sharing.some((other) => isEarlier(other) && other.account === account)) {
      refuse("account", "an earlier connector on this listen address has this QQ number; give each its own");
    }
  });
}

export const connectorsSchema = z
  .array(connectorSchema)
  .superRefine(checkDistinct, { when: ({ issues }) => issues.length === 0 })
  .default([]);
