import { onTestFinished } from "vitest";
import { createModel } from "../../../adapters/model/client.js";
import { configSchema } from "../../../config/schema.js";
import { ModelSimulator } from "../../simulators/model.js";
import { FakeClock } from "../../support/fake-clock.js";

/** The adapter before a simulator. `keys` is the config's `model` section, or a function from the simulator to it. */
export async function startRig(keys = {}) {
  const simulator = await ModelSimulator.start();
  const clock = new FakeClock();
  const section = { baseUrl: simulator.baseUrl, apiKey: "sk-test-41", name: "tiny" };
  const config = configSchema.parse({
    model: { ...section, ...(typeof keys === "function" ? keys(simulator) : keys) },
  });
  const model = createModel(config.model, { clock });
  onTestFinished(async () => {
    await model.close();
    await simulator.close();
  });

  const ask = (request = {}) =>
    model.complete({
      endpoint: model.route(request.purpose ?? "control")[0],
      purpose: "control",
      messages: [
        { role: "system", content: "Answer with JSON." },
        { role: "user", content: "在吗" },
      ],
      signal: new AbortController().signal,
      ...request,
    });
  return { simulator, clock, model, ask };
}

/** What the adapter makes of one response. */
export async function completionFor(response, keys = {}) {
  const { simulator, ask } = await startRig(keys);
  simulator.next(response);
  return ask();
}
