import { z } from "zod";
import { type Text, t, worded } from "../src/base/index.js";
import { chatRulesSchema, peerSchema } from "../src/ports/index.js";
import { addProblem } from "./problem.js";
import { type Address, listenSchema, secretSchema, tokenSchema, urlSchema } from "./values.js";

/** An id opens every conversation's key, as in `qq:group:500`. */
const idSchema = z
  .string()
  .regex(/^[\w-]{1,32}$/, {
    error: worded(t("请用不超过 32 个字母、数字、- 或 _，例如 qq", "use up to 32 letters, digits, - or _, such as qq")),
  })
  .refine((id) => id !== "terminal" && id !== "console", {
    error: worded(
      t("这个 id 留给你和角色的对话用，请换一个", "is reserved for your own chat with the persona; choose another id"),
    ),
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
    account: peerSchema
      .refine((id) => DIGITS.test(id), { error: worded(t("请填写角色的 QQ 号", "write the persona's QQ number")) })
      .optional(),
    ...chatRulesSchema.omit({ liveCallsPerHour: true }).shape,
  })
  .refine(({ listen, url }) => (listen === undefined) !== (url === undefined), {
    error: worded(
      t(
        "listen（QQ 客户端来连桥接程序）和 url（桥接程序去连它）必须填且只能填一个",
        "write exactly one of listen (the QQ client connects to the bridge) and url (the bridge connects to it)",
      ),
    ),
    when: () => true,
  })
  // `deny: [500，501]`, with a Chinese comma, is one entry that would silently match no group.
  .superRefine(({ groups }, context) => {
    for (const group of Object.keys(groups.chattiness).filter((key) => !DIGITS.test(key))) {
      const message = t(
        "请写成群号、英文冒号加空格，例如 { 500: 0.25 }",
        "write a group number, a plain colon and a space, such as { 500: 0.25 }",
      );
      addProblem(context, ["groups", "chattiness", group], message);
    }
    for (const list of ["allow", "deny"] as const) {
      groups[list]?.forEach((group, index) => {
        if (DIGITS.test(group)) return;
        const message = t(
          "请填写群号，用英文逗号隔开，例如 [500, 501]",
          "write group numbers with plain commas between them, such as [500, 501]",
        );
        addProblem(context, ["groups", list, index], message);
      });
    }
  });

const originSchema = (example: string): z.ZodType<string, string> =>
  urlSchema(/^https?$/, example).transform((url) => url.replace(/\/+$/, ""));
const numberSchema = (what: Text): z.ZodType<string> =>
  peerSchema.refine((id) => DIGITS.test(id), {
    error: worded(t(`请用数字填写${what.zh}`, `write ${what}, in digits`)),
  });
const filledSchema = secretSchema.min(1, { error: worded(t("不能为空", "is empty")) });

const qqOfficialSchema = z.strictObject({
  type: z.literal("qq-official"),
  id: idSchema,
  appId: numberSchema(t("机器人的 AppID", "the bot's AppID")),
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
  rooms: z
    .array(numberSchema(t("直播间号，用英文逗号隔开", "room numbers with plain commas between them")))
    .max(10)
    .default([]),
  openLive: z
    .strictObject({
      accessKeyId: filledSchema,
      accessKeySecret: filledSchema,
      appId: numberSchema(t("项目 id", "the project's id")),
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
    const refuse = (key: string, message: Text): void => addProblem(context, [index, key], message);
    const isEarlier = (other: ConnectorConfig): boolean => connectors.indexOf(other) < index;
    if (connectors.some((other) => isEarlier(other) && other.id === connector.id))
      refuse("id", t("前面的连接已经用了这个 id，请换一个", "an earlier connector has this id; choose another"));
    if (connector.type !== "onebot") return;

    const { listen, account } = connector;
    const sharing = connectors
      .filter((other) => other.type === "onebot")
      .filter((other) => isSameAddress(listen, other.listen));
    if (sharing.length > 1 && !account) {
      refuse(
        "account",
        t(
          "还没有填，共用 listen 地址的连接要各自填写 QQ 号",
          "is missing; connectors that share a listen address each need their own QQ number",
        ),
      );
    } else if (sharing.some((other) => isEarlier(other) && other.account === account)) {
      refuse(
        "account",
        t(
          "这个 listen 地址上已有连接用了这个 QQ 号，请各用各的",
          "an earlier connector on this listen address has this QQ number; give each its own",
        ),
      );
    }
  });
}

export const connectorsSchema = z
  .array(connectorSchema)
  .superRefine(checkDistinct, { when: ({ issues }) => issues.length === 0 })
  .default([]);
