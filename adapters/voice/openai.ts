import { defineTexts, t } from "../../src/base/index.js";
import { toCompletion } from "../model/response.js";
import { type Engine, failed, type Ports } from "./engine.js";
import { Http } from "./http.js";
import { toSynthesis } from "./wav.js";

export interface OpenAiOptions {
  type: "openai";
  baseUrl: string;
  apiKey: string;
  model: string;
  /** Per million characters. */
  price?: number;
  proxy?: string;
}

const TEXTS = defineTexts("voice.openai", {
  status: (status: number) => t(`HTTP ${status}。`, `HTTP ${status}.`),
  checkEngine: t(
    "请检查引擎的 baseUrl、apiKey、model 和余额，以及预设的 voice。",
    "Check the engine's baseUrl, apiKey, model and balance, and the preset's voice.",
  ),
});

const END_OF_DIRECTION = "<|endofprompt|>";

/** CosyVoice has no `instructions`. It takes whatever comes before a marker in the input for its direction. */
function directed(model: string, text: string, instructions?: string): { input: string; instructions?: string } {
  if (!/cosyvoice/i.test(model)) return { input: text, instructions };
  const words = text.replaceAll(END_OF_DIRECTION, " ");
  return { input: instructions ? instructions + END_OF_DIRECTION + words : words };
}

export function openAiEngine(options: OpenAiOptions, { clock }: Ports): Engine {
  const http = new Http(options.baseUrl, options);
  return {
    async say(text, { reference: usual, speed }, { voice = usual.voice, instructions }, signal) {
      const words = directed(options.model, text.toWellFormed(), instructions);
      const request = { model: options.model, ...words, voice, speed, response_format: "wav" };
      const answer = await http.call("/audio/speech", signal, request);
      if ("failure" in answer) return answer;
      const { status, body } = answer;
      if (status < 300) return toSynthesis(answer);
      // Errors have the same shapes as a chat endpoint's.
      const refusal = toCompletion({ status, body: body.toString() }, undefined, clock.now());
      return "failure" in refusal
        ? { status, failure: { ...refusal.failure, fix: TEXTS.checkEngine } }
        : failed("broken", TEXTS.status(status), TEXTS.checkEngine, status);
    },
    close: () => http.close(),
  };
}
