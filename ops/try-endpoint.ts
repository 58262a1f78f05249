import type { Endpoint, Failure, Model } from "../src/model/port.js";
import { probe } from "../src/model/probe.js";
import { decisionSchema } from "../src/turn/decision.js";
import { promptFor } from "./eval/staging.js";
import { type Home, transactionsOf } from "./home.js";

/** Makes one paid, recorded call with a real turn's prompt. Null if the answer is one that a turn could use. */
export async function tryEndpoint(home: Home, model: Model, endpoint: Endpoint): Promise<Failure | null> {
  const prompt = promptFor({ place: "private", lines: ["→甲: 在吗"] }, home.settings, endpoint);
  const result = await probe(transactionsOf(home), model, {
    purpose: "doctor",
    endpoint,
    prompt,
    schema: decisionSchema,
  });
  return "failure" in result ? result.failure : null;
}
