import { randomUUID } from "node:crypto";
import { z } from "zod";
import { toUsage } from "../../../adapters/model/usage.js";
import { defineTexts, t } from "../../../src/base/index.js";
import type { Completion, Endpoint, Model, ModelRequest } from "../../../src/ports/index.js";
import { attempt, type Link } from "./link.js";
import type { ModelPort } from "./port.js";
import { describeTurn } from "./turns.js";

const TEXTS = defineTexts("host", {
  noAnswer: t("宿主程序没有给出回答。", "The host gave no answer."),
  noAnswerFix: t("请调用 retryPendingControl()。", "Call retryPendingControl()."),
});

const usage = z.unknown().optional();
const answerSchema = z.union([
  z.string().transform((text) => ({ text, usage: undefined })),
  z.object({ text: z.string(), usage }),
  z
    .object({ decision: z.record(z.string(), z.unknown()), usage })
    .transform((it) => ({ ...it, text: JSON.stringify(it.decision) })),
]);

export function endpointOf({ maxInputTokens = 16_000, maxOutputTokens = 2000 }: Partial<ModelPort> = {}): Endpoint {
  return { id: "host", name: "host", maxInputTokens, maxOutputTokens };
}

/** A host's model, and its `requestDecision`, behind the model port. */
export function hostModel(link: Link, model: ModelPort | undefined): Model {
  const { host } = link;
  const route = [endpointOf(model)];

  async function ask({ purpose, turn, turnId, messages, signal, endpoint }: ModelRequest): Promise<unknown> {
    if (purpose !== "control" || !host.requestDecision || turnId === undefined) {
      return model?.complete({
        purpose,
        turn,
        messages,
        signal,
        requestId: randomUUID(),
        maxOutputTokens: endpoint.maxOutputTokens,
      });
    }
    const { context } = await link.run((tx) => describeTurn(tx, turnId));
    return host.requestDecision({ ...context, controlId: String(turnId), messages, signal });
  }

  return {
    route: (purpose) => (model || (purpose === "control" && host.requestDecision) ? route : []),
    async complete(request): Promise<Completion> {
      const result = await attempt(link, () => ask(request), request.signal);
      if (request.purpose === "control" && Object(result).queued === true)
        return { status: null, usage: null, deferred: true };
      const answer = answerSchema.safeParse(result).data;
      if (answer) return { status: null, usage: toUsage(answer.usage), text: answer.text };
      const failure = { kind: "broken", problem: TEXTS.noAnswer, fix: TEXTS.noAnswerFix } as const;
      return { status: null, usage: null, failure };
    },
  };
}
