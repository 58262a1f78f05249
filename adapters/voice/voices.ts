import { hash } from "node:crypto";
import { resolve } from "node:path";
import { SECOND, t, UserError } from "../../src/base/index.js";
import type { Endpoint, Voice, Voices } from "../../src/ports/index.js";
import type { Engine, Ports, Preset } from "./engine.js";
import { type OpenAiOptions, openAiEngine } from "./openai.js";
import { missingFile, Sovits, type SovitsOptions } from "./sovits.js";

type EngineOptions = (SovitsOptions | OpenAiOptions) & { timeoutSeconds: number };

export interface VoicesOptions {
  engines: Record<string, EngineOptions>;
  voices: Record<string, Preset>;
}

/** Refuses, before it starts anything, if a file that should be on this machine is not. An unused engine is left be. */
export function createVoices(options: VoicesOptions, ports: Ports): Voices & { close(): Promise<void> } {
  checkFiles(options, ports);
  const engines: Engine[] = [];
  const presets = new Map<string, Voice>();
  for (const [name, settings] of Object.entries(options.engines)) {
    const users = Object.entries(options.voices).filter(([, { engine }]) => engine === name);
    if (users.length === 0) continue;
    const engine = settings.type === "openai" ? openAiEngine(settings, ports) : new Sovits(settings, ports);
    engines.push(engine);
    for (const [id, preset] of users) presets.set(id, toVoice(engine, settings, preset, ports));
  }
  return { presets, close: async () => void (await Promise.all(engines.map((engine) => engine.close()))) };
}

function checkFiles({ engines, voices }: VoicesOptions, { folder }: Ports): void {
  for (const [id, { engine, reference, emotions, gptWeights, sovitsWeights }] of Object.entries(voices)) {
    const settings = engines[engine];
    if (settings?.type !== "gpt-sovits" || !settings.process) continue;
    const clips = [reference, ...Object.values(emotions)].map(({ audio }) => audio);
    const missing = missingFile(resolve(folder, settings.process.folder), [...clips, gptWeights, sovitsWeights]);
    if (missing)
      throw new UserError(
        t(`speech.voices.${id}：`, `speech.voices.${id}:`),
        missing.failure.problem,
        missing.failure.fix,
      );
  }
}

function toVoice(engine: Engine, settings: EngineOptions, preset: Preset, { clock }: Ports): Voice {
  const timeoutMs = settings.timeoutSeconds * SECOND;
  const references = new Map(Object.entries(preset.emotions).map(([name, it]) => [name.toLowerCase(), it]));
  return {
    endpoint: toEndpoint(settings),
    timeoutMs,
    async say(text, emotion = "", signal) {
      const patience = new AbortController();
      const timer = clock.setTimeout(() => patience.abort(), timeoutMs);
      const reference = references.get(emotion.toLowerCase()) ?? preset.reference;
      const result = await engine.say(text, preset, reference, AbortSignal.any([signal, patience.signal]));
      clock.clearTimeout(timer);
      return result;
    },
  };
}

function toEndpoint(settings: EngineOptions): Endpoint {
  const { model, price } = settings.type === "openai" ? settings : { model: "GPT-SoVITS", price: 0 };
  return {
    id: hash("sha256", JSON.stringify(settings)).slice(0, 16),
    name: model,
    maxInputTokens: 4096,
    maxOutputTokens: 0,
    prices: price === undefined ? undefined : { input: price, cachedInput: price, output: 0 },
  };
}
