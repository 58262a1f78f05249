import { z } from "zod";
import { type Text, t, worded } from "../src/base/index.js";
import { type Prices, PURPOSES, type Purpose } from "../src/ports/index.js";
import { addProblem } from "./problem.js";
import {
  JSON_MODES,
  OUTPUT_CAP_FIELDS,
  PRESETS,
  PROVIDERS,
  type Preset,
  type Provider,
  providerAt,
  thinkingOffFields,
} from "./providers.js";
import { secretSchema, urlSchema } from "./values.js";

const price = z.number().nonnegative();
const OWN_BODY_FIELDS = ["model", "messages", ...OUTPUT_CAP_FIELDS];

/** An endpoint as the operator wrote it. Its defaults depend on its provider, so they come later. */
export const writtenSchema = z
  .strictObject({
    provider: z.enum(PROVIDERS),
    baseUrl: urlSchema(/^https?$/, "https://api.deepseek.com").refine((url) => !/^[^/]*\/\/[^/]*@/.test(url), {
      error: worded(
        t(
          "地址里不能带用户名或密码，密钥请填在 apiKey",
          "holds a user name or password; put the key in apiKey instead",
        ),
      ),
    }),
    apiKey: secretSchema,
    name: z.string().trim(),
    json: z.enum(JSON_MODES),
    outputCapField: z.enum(OUTPUT_CAP_FIELDS),
    maxInputTokens: z.int().min(1000),
    maxOutputTokens: z.int().positive(),
    temperature: z.number().min(0).max(2),
    extraBody: z.record(z.string(), z.unknown()).refine((body) => !OWN_BODY_FIELDS.some((field) => field in body), {
      error: worded(
        t(
          `不能包含 ${OWN_BODY_FIELDS.join(", ")}，请改用 name、maxOutputTokens 和 outputCapField`,
          `may not hold ${OWN_BODY_FIELDS.join(", ")}; use name, maxOutputTokens and outputCapField`,
        ),
      ),
    }),
    timeoutSeconds: z.number().positive().max(3600),
    prices: z
      .strictObject({ input: price, cachedInput: price.optional(), output: price })
      .transform((prices): Prices => ({ ...prices, cachedInput: prices.cachedInput ?? prices.input })),
    proxy: urlSchema(/^https?$/, "http://127.0.0.1:7890"),
  })
  .partial();

/** For an endpoint that takes no chat, and so none of the keys that shape one. */
export const plainEndpointSchema = writtenSchema.pick({
  provider: true,
  baseUrl: true,
  apiKey: true,
  name: true,
  timeoutSeconds: true,
  prices: true,
  proxy: true,
});

const sectionSchema = writtenSchema.extend({
  concurrency: z.int().min(1).max(1024).default(16),
  paidRetries: z.int().min(0).max(5).default(0),
  embeddings: plainEndpointSchema.optional(),
  fallbacks: z.array(writtenSchema).default([]),
  routes: z
    .strictObject(Object.fromEntries(PURPOSES.map((purpose) => [purpose, writtenSchema.optional()])))
    .default({}),
});

type Written = z.output<typeof writtenSchema>;
type Optional = "provider" | "temperature" | "prices" | "proxy";

/** An endpoint with its preset and defaults applied. */
export type EndpointConfig = Required<Omit<Written, Optional>> & Pick<Written, Optional>;

export interface ModelConfig {
  /** Absent while no model is set; there are then no fallbacks or routes either. */
  main?: EndpointConfig;
  embeddings?: EndpointConfig;
  /** Embeddings are off, because they were written for this provider, which offers none. */
  noEmbeddingsAt?: Provider;
  fallbacks: EndpointConfig[];
  routes: Partial<Record<Purpose, EndpointConfig>>;
  concurrency: number;
  paidRetries: number;
}

/** The keys that decide where an endpoint's calls go, and with what. */
export type Destination = Pick<Written, "provider" | "baseUrl" | "apiKey">;

export function addressOf({ baseUrl, provider }: Destination): string | undefined {
  return (baseUrl ?? (provider && PRESETS[provider].baseUrl))?.replace(/\/+$/, "");
}

function providerOf({ baseUrl, provider }: Destination): Provider | undefined {
  return provider ?? (baseUrl === undefined ? undefined : providerAt(baseUrl));
}

export function lacksKey(written: Destination): boolean {
  const provider = providerOf(written);
  return provider !== undefined && !PRESETS[provider].keyless && !written.apiKey;
}

/** Passes on what belongs to the address, and only to the same address: a key must never reach another host. */
function inherit(written: Written, main: Written): Written {
  const namesAddress = written.provider !== undefined || written.baseUrl !== undefined;
  if (namesAddress && addressOf(written) !== addressOf(main)) return written;
  const { provider, baseUrl, apiKey, proxy, json, outputCapField, timeoutSeconds } = main;
  return { provider, baseUrl, apiKey, proxy, json, outputCapField, timeoutSeconds, ...written };
}

/** Null is how the operator takes back a field that the preset adds. */
export function withoutNulls(fields: Record<string, unknown>): Record<string, unknown> {
  return Object.fromEntries(Object.entries(fields).filter(([, value]) => value !== null));
}

function toEndpoint(written: Written, path: PropertyKey[], context: z.RefinementCtx): EndpointConfig {
  const missing = (key: string, fix: Text): void =>
    addProblem(context, [...path, key], t(`还没有填，${fix.zh}`, `is missing; ${fix}`));
  const { name = "", apiKey = "", temperature, prices, proxy } = written;
  const baseUrl = addressOf(written) ?? "";
  if (!baseUrl)
    missing(
      "baseUrl",
      t(
        "请填写接口地址，或选一家自带地址的服务商，例如 deepseek",
        "write the endpoint's address, or a provider that has one, such as deepseek",
      ),
    );
  if (!name) missing("name", t("请照服务商的模型列表填写模型名称", "write the model's name as the provider lists it"));
  if (lacksKey(written))
    missing(
      "apiKey",
      t(
        "请填写它自己的密钥，主模型的密钥不会发给别的地址",
        "write this endpoint's own key, as the main one stays with its address",
      ),
    );

  const provider = providerOf(written);
  const preset: Preset = provider ? PRESETS[provider] : {};
  return {
    provider,
    baseUrl,
    apiKey,
    name,
    json: written.json ?? preset.json ?? "object",
    outputCapField: written.outputCapField ?? preset.outputCapField ?? "max_tokens",
    maxInputTokens: written.maxInputTokens ?? preset.maxInputTokens ?? 16_000,
    maxOutputTokens: written.maxOutputTokens ?? preset.maxOutputTokens ?? 2000,
    extraBody: withoutNulls({ ...thinkingOffFields(preset, name), ...written.extraBody }),
    timeoutSeconds: written.timeoutSeconds ?? 90,
    temperature,
    prices,
    proxy,
  };
}

function toModelConfig(section: z.output<typeof sectionSchema>, context: z.RefinementCtx): ModelConfig {
  const { concurrency, paidRetries, fallbacks, routes, embeddings, ...main } = section;
  const isBlank = Object.keys({ ...main, ...routes, ...fallbacks }).length === 0;
  if (isBlank || lacksKey(main)) return { fallbacks: [], routes: {}, concurrency, paidRetries };

  const beside = (written: Written, ...path: PropertyKey[]): EndpointConfig =>
    toEndpoint(inherit(written, main), path, context);
  const embedder = embeddings && beside(embeddings, "embeddings");
  // By the address alone, as a relay that is set up with such a preset may well offer them.
  const host = providerOf({ baseUrl: embedder?.baseUrl || undefined });
  return {
    main: toEndpoint(main, [], context),
    ...(host && PRESETS[host].lacksEmbeddings ? { noEmbeddingsAt: host } : { embeddings: embedder }),
    fallbacks: fallbacks.map((written, index) => beside(written, "fallbacks", index)),
    routes: Object.fromEntries(
      Object.entries(routes).map(([purpose, written]) => [purpose, written && beside(written, "routes", purpose)]),
    ),
    concurrency,
    paidRetries,
  };
}

export const modelSchema = sectionSchema.transform(toModelConfig).prefault({});

/** An endpoint, with the path under `model` at which the operator wrote it. */
type Entry = [path: (string | number)[], EndpointConfig];

export function endpointsOf({ main, fallbacks, routes, embeddings }: ModelConfig): Entry[] {
  if (!main) return [];
  return [
    [[], main],
    ...(embeddings ? [[["embeddings"], embeddings] satisfies Entry] : []),
    ...fallbacks.map((endpoint, index): Entry => [["fallbacks", index], endpoint]),
    ...Object.entries(routes).map(([purpose, endpoint]): Entry => [["routes", purpose], endpoint]),
  ];
}

/** The fields by which providers turn thinking down, with what a trial may set each to. Null sends none. */
export const switchesSchema = z
  .strictObject({
    thinking: z.null(),
    enable_thinking: z.literal(false).nullable(),
    reasoning: z.null(),
    reasoning_effort: z.literal("low").nullable(),
    chat_template_kwargs: z.null(),
  })
  .partial();

export const THINKING_SWITCHES = switchesSchema.keyof().options;
