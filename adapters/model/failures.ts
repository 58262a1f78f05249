import type { Failure, FailureKind } from "../../src/model/port.js";

const TRY_AGAIN = "Retry the turn. If this keeps happening, add model.fallbacks or choose another provider.";
const CHECK_ADDRESS = "Check model.baseUrl: it is the API's address, which usually ends in /v1.";

/** Everything that this adapter can tell the operator. A provider's own text can name accounts, keys or what was said. */
const REASONS = {
  unreachable: ["busy", "The endpoint could not be reached", "Check model.baseUrl, the network and any proxy."],
  badProxy: ["busy", "The proxy's address is not valid", "Correct model.proxy, HTTP_PROXY or HTTPS_PROXY."],
  withdrawn: ["busy", "The call was cancelled before it went out", "Nothing was sent or billed."],
  overloaded: ["busy", "The provider is limiting calls or is overloaded", "If this lasts, lower model.concurrency."],

  badKey: [
    "locked_out",
    "The provider refused the key",
    "Check model.apiKey, and that it may use this model from your region.",
  ],
  noMoney: ["locked_out", "The account's balance is used up", "Top up the account with the provider."],
  freeQuota: [
    "locked_out",
    "The model's free quota is used up",
    "Allow paid use in the provider's console, or choose another model.",
  ],
  periodQuota: ["locked_out", "The plan's quota for this period is used up", "Wait for its reset, or raise the plan."],

  badRequest: [
    "bad_request",
    "The provider refused the request",
    "Press Test on the Set-up page, or run doctor, to look for a form of request that this model takes.",
  ],
  notFound: ["bad_request", "There is no such address or model", `Check model.name. ${CHECK_ADDRESS}`],
  redirected: ["bad_request", "The endpoint answered with a redirect, which is never followed", CHECK_ADDRESS],
  promptTooLong: ["bad_request", "The prompt is too long for the model", "Lower model.maxInputTokens."],
  unknownEndpoint: ["bad_request", "The endpoint did not come from route()", "This is a bug; please report it."],

  moderated: [
    "moderation",
    "The provider's content rules refused the prompt or its answer",
    "If this keeps happening, review the character, or add the speaker to blocked.",
  ],

  timedOut: ["broken", "No whole answer came in time", "Raise model.timeoutSeconds, or choose a faster model."],
  abandoned: ["broken", "The call was cancelled after it went out", "Nothing to do, but it may have been billed."],
  disconnected: ["broken", "The connection broke after the request went out", TRY_AGAIN],
  tooLarge: ["broken", "The response is too large to be an answer", CHECK_ADDRESS],
  webPage: ["broken", "The endpoint answered with a web page", CHECK_ADDRESS],
  malformed: ["broken", "The response holds no readable completion", TRY_AGAIN],
  brokeOff: ["broken", "The provider failed while answering", TRY_AGAIN],
  cutOff: [
    "broken",
    "The answer was cut off at the token limit",
    "Raise model.maxOutputTokens, or turn the model's thinking off in model.extraBody.",
  ],
  blank: ["broken", "The answer is blank", "Retry the turn. If this keeps happening, try model.json: none."],
  oddFinish: ["broken", "The answer ended in an unexpected way", "Check model.extraBody, or choose another model."],
} as const satisfies Record<string, readonly [FailureKind, problem: string, fix: string]>;

export type Reason = keyof typeof REASONS;

/** A code is the provider's text too. Only plain words or a short number pass, as keys and ids are neither. */
const HARMLESS_CODE = /^(?:[A-Za-z_.]{1,64}|\d{1,5})$/;

export function toFailure(reason: Reason, status: number | null = null, code = ""): Failure {
  const [kind, problem, fix] = REASONS[reason];
  const details = [status && `HTTP ${status}`, HARMLESS_CODE.test(code) && code].filter(Boolean).join(", ");
  return { kind, problem: details ? `${problem} (${details}).` : `${problem}.`, fix };
}

/** Refused unbilled, for no reason that is known: the same call may pass in another form. */
export function mayBeTheForm({ fix }: Failure): boolean {
  return fix === REASONS.badRequest[2];
}
