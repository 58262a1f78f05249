import { createModel } from "../../adapters/model/client.js";
import { mayBeTheForm } from "../../adapters/model/failures.js";
import { type Form, inForm, otherForms } from "../../config/forms.js";
import type { EndpointConfig } from "../../config/model.js";
import type { Clock } from "../../src/base/index.js";
import { defineTexts, estimateTokens, sentences, t, UserError } from "../../src/base/index.js";
import { checkCaps, closeCall, openCall, probe } from "../../src/model/index.js";
import type { Embedder, Endpoint, Failure, Model } from "../../src/ports/index.js";
import { engineOf, type Home } from "../home/home.js";
import { answerSchema, promptFor } from "./prompt.js";

export function trialPrompt({ settings }: Home, endpoint: Endpoint): ReturnType<typeof promptFor> {
  return promptFor({ place: "private", lines: ["→甲: 在吗"] }, settings, endpoint);
}

/** Makes one paid, recorded call with a real turn's prompt. Null if the answer is one that a turn could use. */
export async function tryEndpoint(home: Home, model: Model, endpoint: Endpoint): Promise<Failure | null> {
  const result = await probe(engineOf(home), model, {
    purpose: "doctor",
    endpoint,
    prompt: trialPrompt(home, endpoint),
    schema: answerSchema,
  });
  return "failure" in result ? result.failure : null;
}

export interface Finding {
  failure: Failure | null;
  /** The endpoint refused the request as it is set, and `failure` is about this form of it. */
  form?: Form;
}

const TEXTS = defineTexts("trial", {
  noFormHelps: sentences(
    t("改了思考开关和 JSON 模式也没有用。", "Changing the thinking switch and JSON mode did not help."),
    t(
      "请检查 model.name，以及已设置的 outputCapField、maxOutputTokens、temperature 和 extraBody。",
      "Check model.name, and the outputCapField, maxOutputTokens, temperature and extraBody that are set.",
    ),
  ),
});

/** Finds a form of request that an endpoint takes. Only a refusal, which is free, leads on, so one call at most is paid. */
export async function findForm(home: Home, options: EndpointConfig, clock: Clock): Promise<Finding> {
  function attempt(form: Form): Promise<Failure | null> {
    const model = createModel({ main: inForm(options, form), fallbacks: [], routes: {}, concurrency: 1 }, { clock });
    return tryEndpoint(home, model, model.route("control")[0] as Endpoint).finally(() => model.close());
  }
  const first = await attempt({});
  if (!first || !mayBeTheForm(first)) return { failure: first };
  for (const form of otherForms(options)) {
    const failure = await attempt(form);
    if (!failure || !mayBeTheForm(failure)) return { failure, form };
  }
  return { failure: { ...first, fix: TEXTS.noFormHelps } };
}

const TRIAL_TEXT = "在吗";
export const EMBEDDING_TRIAL_TOKENS = estimateTokens(TRIAL_TEXT);

/** Makes one paid, recorded call, even if the endpoint is paused. Null if it gave a vector. */
export async function tryEmbedder(home: Home, { endpoint, embed }: Embedder): Promise<Failure | null> {
  const transactions = engineOf(home);
  const call = await transactions.run(async (tx) => {
    const inputTokens = EMBEDDING_TRIAL_TOKENS;
    const wanted = { purpose: "doctor", endpoint, conversation: null, priority: "owner", inputTokens } as const;
    const cap = await checkCaps(tx, wanted);
    if (cap) throw new UserError(cap.problem, cap.fix);
    return openCall(tx, wanted, null);
  });
  const result = await embed([TRIAL_TEXT], new AbortController().signal);
  const failure = "failure" in result ? result.failure : null;
  await transactions.run((tx) => closeCall(tx, call, result, failure));
  return failure;
}
