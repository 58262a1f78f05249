import { z } from "zod";
import { MINUTE, SECOND } from "../../src/clock.js";
import type { Failure } from "../../src/model/port.js";
import { type Reason, toFailure } from "./failures.js";

const MAX_RETRY_AFTER_MS = 5 * MINUTE;

/** Providers disagree on the status for each of these, so the body's code is read first. */
const REASONS_BY_CODE: readonly (readonly [code: RegExp, Reason])[] = [
  [/^(1301|data_?inspection_?failed|content_filter|content_policy_violation)$|SensitiveContentDetected/i, "moderated"],
  [/^(1113|30001|insufficient_(user_)?quota|exceeded_current_quota_error|AccountOverdueError|Arrearage)$/, "noMoney"],
  [/^(1304|1308|1310)$/, "periodQuota"],
  [/^(1302|1305|engine_overloaded_error|rate_limit_exceeded)$/, "overloaded"],
  [/^(1261|context_length_exceeded)$/, "promptTooLong"],
  [/^invalid_api_key$/, "badKey"],
  [/^model_not_found$/, "notFound"],
];

const code = z.union([z.string(), z.number()]).transform(String).catch("");
const errorSchema = z.object({ code, type: code }).catch({ code: "", type: "" });

export interface ErrorResponse {
  status: number;
  /** Undefined unless the body is the API's own error, in JSON. */
  error: unknown;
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
    reasonForStatus(accepted ? Number(code) : status, response);

  // "Busy" has the call repeated unasked, which a request that was once accepted never justifies.
  const unproven = reason !== "moderated" && (worked || (accepted && reason === "overloaded"));
  const failure = toFailure(unproven ? "brokeOff" : reason, status, code || type);
  return retryAfterMs === undefined ? failure : { ...failure, retryAfterMs };
}
