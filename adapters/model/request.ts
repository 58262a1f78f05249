/// <reference lib="es2024.string" />

import type { Prices, PromptMessage } from "../../src/ports/index.js";

/** One model at one address, and the dialect that it speaks. */
export interface EndpointOptions {
  /** Settles the few error codes to which providers give different meanings. */
  provider?: string;
  baseUrl: string;
  /** Empty for an endpoint that takes none. */
  apiKey: string;
  name: string;
  json: "object" | "schema" | "none";
  outputCapField: "max_tokens" | "max_completion_tokens";
  maxInputTokens: number;
  maxOutputTokens: number;
  /** Sent only if given, since some models refuse any value but their own. */
  temperature?: number;
  /** Added to each request. Holds no output cap, as some providers refuse a request with two. */
  extraBody: Readonly<Record<string, unknown>>;
  timeoutSeconds: number;
  prices?: Prices;
  proxy?: string;
}

const RESPONSE_FORMATS = {
  object: { type: "json_object" },
  // Any object: the answer's real shape is checked by the caller, whichever mode is used.
  schema: {
    type: "json_schema",
    json_schema: { name: "answer", schema: { type: "object", additionalProperties: true } },
  },
  none: undefined,
} as const;

/** Where calls go, given a base URL as people paste it. Only an empty path gains `/v1`. */
export function completionsUrl(baseUrl: string): string {
  const url = new URL(baseUrl.trim());
  const path = url.pathname.replace(/\/+$/, "").replace(/\/+chat\/completions$/, "");
  return `${url.origin}${path || "/v1"}/chat/completions${url.search}`;
}

export function embeddingsUrl(baseUrl: string): string {
  return completionsUrl(baseUrl.replace(/\/embeddings\/*$/, "")).replace("/chat/completions", "/embeddings");
}

export function toHeaders(
  { apiKey }: EndpointOptions,
  { purpose, turn }: { purpose: string; turn?: string },
): Record<string, string> {
  return {
    "content-type": "application/json",
    "user-agent": "persona-bridge",
    "x-persona-purpose": purpose,
    ...(turn && { "x-persona-turn": turn }),
    ...(apiKey && { authorization: `Bearer ${apiKey}` }),
  };
}

/** The layout that every provider takes: nothing empty, and one system message at most, at the start. */
function toPortable(messages: readonly PromptMessage[], wantsJson: boolean): PromptMessage[] {
  const system: string[] = [];
  const rest: PromptMessage[] = [];
  for (const message of messages) {
    // Text that was cut in the middle of an emoji is refused by strict JSON parsers.
    const content = message.content.toWellFormed();
    if (!content.trim()) continue;
    if (message.role === "system" && rest.length === 0) system.push(content);
    else rest.push({ role: "user", content });
  }
  // Some providers refuse JSON mode unless the prompt holds the word.
  if (wantsJson && !messages.some(({ content }) => /json/i.test(content))) system.push("Answer in json.");
  return system.length > 0 ? [{ role: "system", content: system.join("\n\n") }, ...rest] : rest;
}

export function toBody(options: EndpointOptions, messages: readonly PromptMessage[]): string {
  return JSON.stringify({
    response_format: RESPONSE_FORMATS[options.json],
    temperature: options.temperature,
    ...options.extraBody,
    model: options.name,
    messages: toPortable(messages, options.json !== "none"),
    [options.outputCapField]: options.maxOutputTokens,
  });
}
