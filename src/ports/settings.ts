import { z } from "zod";
import { minuteOf } from "../base/local-time.js";
import { t, worded } from "../base/text.js";
import type { Cast } from "./character.js";

/** An account or group number, as people type it: with or without quotes. */
export const peerSchema = z
  .union([z.int().nonnegative(), z.string().trim().min(1)], {
    error: worded(t("请填写号码，例如 20001", "write a number, such as 20001")),
  })
  .transform(String);

/** A bare number is a QQ number, the only kind of id that people know by heart. */
export const speakerSchema = peerSchema
  .transform((id) => (/^\d+$/.test(id) ? `qq:${id}` : id))
  .pipe(
    z.string().regex(/^[\w-]+:[^\s,，、;；]+$/, {
      error: worded(t('请填写 QQ 号，或 "qq:20001" 这样的账号', 'write a QQ number, or a speaker such as "qq:20001"')),
    }),
  );

function isTimeZone(timeZone: string): boolean {
  try {
    new Intl.DateTimeFormat("en", { timeZone });
    return true;
  } catch {
    return false;
  }
}

const milliseconds = z.int().min(0).max(86_400_000);
const decider = z.enum(["operator", "persona", "accept"]);
const grant = z.array(
  z.string().regex(/^[\w.-]*\*?$/, {
    error: worded(t("请填写工具的名称，或名称的开头加上 *", "write a tool's name, or the start of names and a *")),
  }),
);
const share = z.number().min(0).max(1);

/** One time of day, or a range of two, also with the colon, dash and digits of a Chinese keyboard. */
export function clockTimes(count: number, example: string): z.ZodNullable<z.ZodType<string, string>> {
  const error = worded(t(`请照 ${example} 的格式填写`, `write it as in ${example}`));
  return z
    .string({ error })
    .transform((text) =>
      text
        .normalize("NFKC")
        .replace(/\s/g, "")
        .replace(/[~\p{Pd}]+/gu, "-"),
    )
    .refine((text) => text.split("-").length === count && text.split("-").every((time) => minuteOf(time) !== null), {
      error,
    })
    .nullable();
}

export const quietHoursSchema = clockTimes(2, '"23:00-08:00"');

/** A slip here would have it speak where it was meant to be silent, so nothing but a whole id is taken. */
const trialChat = peerSchema.pipe(
  z.string().regex(/^[\w-]+:(?:private|group|comments|live):[^\s:,，、]+$/, {
    error: worded(t('请写成 "qq:group:500" 这样', 'write a conversation, such as "qq:group:500"')),
  }),
);

export const DEFAULT_LIVE_CALLS = 120;
export const DEFAULT_TOKEN_CAP = 5_000_000;

/** What each connector adds to the settings. */
export const chatRulesSchema = z.strictObject({
  /** Without `allow`, every group that is not denied is heard. */
  groups: z
    .strictObject({
      allow: z.array(peerSchema).optional(),
      deny: z.array(peerSchema).default([]),
      chattiness: z.record(z.string(), share).default({}),
    })
    .prefault({}),
  chattiness: share.default(0.125),
  /** For each live room. */
  liveCallsPerHour: z.int().min(1).max(1200).default(DEFAULT_LIVE_CALLS),
  proactive: z.boolean().default(true),
  friendRequests: decider.default("operator"),
  /** By default as `friendRequests`. */
  groupInvitations: decider.optional(),
});

/** The bounds that the operator sets on the persona. docs/configuration.md describes each. */
export const coreSettingsSchema = z.strictObject({
  persona: z.strictObject({
    name: z.string().trim().min(1).max(32),
    aliases: z.array(z.string().trim().min(1).max(32)).default([]),
    instructions: z.string().trim().max(20_000),
    interests: z.array(z.string().trim().min(1).max(32)).max(500).default([]),
    language: z.enum(["zh", "en"]).default("zh"),
    timezone: z
      .string()
      .refine(isTimeZone, {
        error: worded(t("请填写时区名称，例如 Asia/Shanghai", "write a time zone name, such as Asia/Shanghai")),
      })
      .default("Asia/Shanghai"),
  }),
  owners: z.array(speakerSchema).default([]),
  blocked: z.array(speakerSchema).default([]),
  turn: z
    .strictObject({
      settleMs: milliseconds.default(1500),
      maxSettleMs: milliseconds.default(8000),
      maxAgeHours: z.number().positive().default(12),
      historyMessages: z.int().min(2).max(1000).default(60),
      pageTokens: z.int().min(200).default(3000),
      maxWaitHours: z.number().positive().max(168).default(6),
      unaskedPerHour: z.int().min(0).max(600).default(6),
      tempo: z.enum(["brisk", "human"]).default("brisk"),
    })
    .prefault({}),
  life: z
    .strictObject({
      bedtime: clockTimes(1, '"23:30"').default(null),
      quietHours: quietHoursSchema.default(null),
      day: z.boolean().default(false),
      taskTurns: z.int().min(1).max(100).default(8),
      attentionHours: z.number().positive().max(720).default(2),
      minIntervalMinutes: z.number().min(1).max(1440).default(15),
    })
    .prefault({}),
  memory: z
    .strictObject({
      privacy: z.enum(["strict", "open"]).default("strict"),
      groupsInPrivate: z.boolean().default(false),
      dailyAt: clockTimes(1, '"04:00"').default("04:00"),
      backlog: z.int().min(10).max(10_000).nullable().default(200),
      callsPerSegment: z.int().min(1).max(1000).default(12),
      assistant: z.boolean().default(false),
      contextDays: z.number().positive().nullable().default(30),
      promptDays: z.number().min(0).max(365).default(3),
      vault: z.boolean().default(true),
    })
    .prefault({}),
  tools: z
    .strictObject({
      visitor: grant.default(["memory.search", "memory.read"]),
      owner: grant.default(["*"]),
      work: grant.default(["*"]),
      self: grant.default([
        "memory.*",
        "diary.read",
        "state",
        "account.contacts",
        "account.groups",
        "account.receipts",
      ]),
      personal: grant.default(["memory.*", "diary.read", "state", "mcp.*"]),
    })
    .prefault({}),
  acts: z.boolean().default(true),
  trial: z.union([z.boolean(), z.array(trialChat)]).default(false),
  trialNewGroups: z.boolean().default(false),
  takeoverMinutes: z.number().min(0).max(10_080).nullable().default(null),
  pacing: z.boolean().default(true),
  outbox: z
    .strictObject({
      deadlineMinutes: z.number().min(1).default(10),
      spacingMs: milliseconds.default(1200),
    })
    .prefault({}),
  budget: z
    .strictObject({
      turnsPerPersonPerHour: z.int().positive().nullable().default(120),
      tokensPerDay: z.int().positive().nullable().default(DEFAULT_TOKEN_CAP),
      costPerDay: z.number().positive().nullable().default(null),
      conversationShare: share.default(0.3),
      reserve: share.default(0.2),
    })
    .prefault({}),
});

export type ChatRules = z.output<typeof chatRulesSchema>;

/** The top-level config keys that features bring. Each adds the schema of its own with `declare module`. */
// biome-ignore lint/suspicious/noEmptyInterface: it is open to be added to
export interface FeatureSettings {}

export type FeatureShape = Pick<FeatureSettings, keyof FeatureSettings>;

/** The operator's list of what must not be said. It does no I/O, and takes time in proportion to the text. */
export interface WordFilter {
  /** The word or pattern that these texts hold, in one of them or across them in order. Null if there is none. */
  find(texts: readonly string[]): string | null;
  /** Whether incoming messages that match are withheld from prompts. */
  withholdsIncoming: boolean;
}

export interface Settings extends z.output<z.ZodObject<typeof coreSettingsSchema.shape & FeatureShape>> {
  /** How often one turn may repeat a call that may have been billed. */
  paidRetries: number;
  /** By connector id. */
  chatRules: Readonly<Record<string, ChatRules>>;
  /** Absent unless the config's `filter` has anything to catch. */
  wordFilter?: WordFilter;
  /** Whether links can be opened, and so are worth their room in a prompt. */
  showsLinks?: boolean;
  /** Absent unless characters are configured. */
  cast?: Cast;
}
