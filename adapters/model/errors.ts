import { z } from "zod";
import { MINUTE, SECOND } from "../../src/base/index.js";
import type { Failure } from "../../src/ports/index.js";
import { type Reason, toFailure } from "./failures.js";

const MAX_RETRY_AFTER_MS = 5 * MINUTE;

/** Providers disagree on the status for each of these, so the body's code is read first. */
const REASONS_BY_CODE: readonly (readonly [code: RegExp, Reason])[] = [
  [/^(1301|data_?inspection_?failed|content_filter|content_policy_violation)$|SensitiveContentDetected/i, "moderated"],
  [/^(sensitive_words_detected|prompt_blocked|moderation_blocked)$/, "moderated"],
  [/^AllocationQuota\.FreeTierOnly$/, "freeQuota"],
  [/^(1113|30001|insufficient_(user_)?quota|exceeded_current_quota_error|AccountOverdueError|Arrearage)$/, "noMoney"],
  [/^(1304|1308|1310)$/, "periodQuota"],
  [/^(1302|1305|engine_overloaded_error|rate_limit_exceeded)$/, "overloaded"],
  [/^(1261|context_length_exceeded)$/, "promptTooLong"],
  [/^invalid_api_key$/, "badKey"],
  [/^model_not_found$/, "notFound"],
];

/**
 * Many providers, and relays that rewrite the code, give the cause only in words. Moderation comes first, as its
 * message may quote what was said. "Quota" alone proves nothing, since limits by the minute are called that too.
 */
const REASONS_BY_WORDS: readonly (readonly [words: RegExp, Reason])[] = [
  [/content.exists.risk|considered high risk|data.?inspection.?failed|prohibited.content|was flagged/i, "moderated"],
  [/(inappropriate|sensitive|unsafe).(content|words?|information)|new_sensitive|safety system/i, "moderated"],
  [/content.(management.|safety.|security.)?(policy|filter|moderation)/i, "moderated"],
  [/敏感(词|内容|信息)|(违规|违禁|不安全|不当|不合规)的?(词|内容|信息)|内容.{0,6}(审核|违规|不合规|风险)/, "moderated"],
  [/free.tier.{0,40}exhausted|免费额度.{0,4}(用完|用尽|耗尽)/i, "freeQuota"],
  [/insufficient.(account.)?(balance|credits?|funds)|balance is (too low|insufficient|not enough)/i, "noMoney"],
  [/quota is not enough|account is in good standing|(余额|额度)已?(不足|用完|用尽|耗尽)|欠费/i, "noMoney"],
  [/key limit exceeded|reached your specified API usage limits/i, "periodQuota"],
  [/API key (not valid|expired)|(invalid|incorrect|pass a valid) API.key|location is not supported/i, "badKey"],
  [
    /maximum context length|prompt is too long|exceeds the (available )?context|range of input length/i,
    "promptTooLong",
  ],
  [/model (does )?not exist|模型不存在/i, "notFound"],
];

/** Further on, an error may be repeating the prompt, where anyone can have written any of those words. */
const MAX_WORDS_LENGTH = 500;

const code = z.union([z.string(), z.number()]).transform(String).catch("");
const errorSchema = z.object({ code, type: code }).catch({ code: "", type: "" });

export interface ErrorResponse {
  status: number;
  /** Undefined unless the body is the API's own error, in JSON. */
  error: unknown;
  /** What the error says, in any shape. It is matched, and never shown. */
  words: string;
  /** The body shows that the model had begun its work. */
  worked: boolean;
  retryAfterMs: number | undefined;
  provider: string | undefined;
}

/** `Retry-After` holds seconds or a date. */
export function toRetryAfterMs(header: string | undefined, now: number): number | undefined {
  if (!header) return undefined;
  const wait = Number.isNaN(Number(header)) ? Date.parse(header) - now : Number(header) * SECOND;
  return wait >= 0 ? Math.min(Math.ceil(wait), MAX_RETRY_AFTER_MS) : undefined;
}

function reasonForCode(code: string, provider: string | undefined): Reason | undefined {
  // What means "no money" elsewhere is Qwen's word for too many tokens a minute.
  if (code === "insufficient_quota" && provider?.startsWith("qwen")) return "overloaded";
  return REASONS_BY_CODE.find(([pattern]) => pattern.test(code))?.[1];
}

function reasonForWords({ words, retryAfterMs }: ErrorResponse): Reason | undefined {
  // One that says when to come back is a passing limit, whatever it calls itself.
  if (retryAfterMs !== undefined) return undefined;
  const start = words.slice(0, MAX_WORDS_LENGTH);
  return REASONS_BY_WORDS.find(([pattern]) => pattern.test(start))?.[1];
}

function reasonForStatus(status: number, { error, retryAfterMs, provider }: ErrorResponse): Reason {
  switch (status) {
    case 400:
    case 415:
    case 422:
      return "badRequest";
    case 401:
      return "badKey";
    case 402:
      return retryAfterMs === undefined ? "noMoney" : "overloaded";
    case 403:
      return provider === "openrouter" ? "moderated" : "badKey";
    case 404:
    case 405:
      return "notFound";
    case 413:
      return "promptTooLong";
    case 429:
      return "overloaded";
    case 503:
      // The API's own 503 is a refusal. A gateway's bare one may have come after the model did the work.
      return error !== undefined || retryAfterMs !== undefined || provider === "deepseek" ? "overloaded" : "brokeOff";
    default:
      return status >= 300 && status < 400 ? "redirected" : "brokeOff";
  }
}

/** Sorts an error by what it proves. Whatever is not a clear refusal may have been billed. */
export function classify(response: ErrorResponse): Failure {
  const { status, worked, retryAfterMs, provider } = response;
  const { code, type } = errorSchema.parse(response.error);
  // Under a 200, a gateway puts the status that it meant into the code.
  const accepted = status < 300;
  const reason =
    reasonForCode(code, provider) ??
    reasonForCode(type, provider) ??
    reasonForWords(response) ??
    reasonForStatus(accepted ? Number(code) : status, response);

  // "Busy" has the call repeated unasked, which a request that was once accepted never justifies.
  const unproven = reason !== "moderated" && (worked || (accepted && reason === "overloaded"));
  const failure = toFailure(unproven ? "brokeOff" : reason, status, code || type);
  return retryAfterMs === undefined ? failure : { ...failure, retryAfterMs };
}
