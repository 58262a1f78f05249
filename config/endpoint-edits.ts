import { z } from "zod";
import { t, UserError } from "../src/base/index.js";
import type { Key } from "./draft.js";
import type { Edit } from "./edit.js";
import type { Parsed } from "./load.js";
import { addressOf, type Destination, endpointsOf, lacksKey, THINKING_SWITCHES } from "./model.js";
import { PROVIDERS } from "./providers.js";
import { valueAt } from "./stamp.js";

const price = z.number().optional();
const typedPricesSchema = z.strictObject({ input: price, cachedInput: price, output: price });

/** An endpoint as a form holds it. The loader judges the values. */
export const typedEndpointSchema = z.strictObject({
  provider: z.enum(PROVIDERS).optional(),
  /** Blank for the provider's own, or in a fallback for the main one. */
  baseUrl: z.string().trim().max(2000).default(""),
  name: z.string().trim().max(200),
  /** Blank keeps the stored key, for as long as the endpoint stays where it is. */
  apiKey: z.string().trim().max(4000).default(""),
  prices: typedPricesSchema.default({}),
});

export type TypedEndpoint = z.output<typeof typedEndpointSchema>;
export type ShownEndpoint = Omit<TypedEndpoint, "apiKey"> & { hasKey: boolean };
type WrittenModel = NonNullable<Parsed["written"]["model"]>;
type Stored = NonNullable<WrittenModel["fallbacks"]>[number];

/** Some relays take their key in the address's query, so that part is a secret too, as is a password before the host. */
export function shownAddress(url: string): string {
  return url
    .trim()
    .replace(/[?#].*/s, "")
    .replace(/^([^/]*\/\/)[^/]*@/, "$1");
}

export function shownEndpoint({ provider, baseUrl = "", name = "", apiKey, prices }: Stored): ShownEndpoint {
  return {
    provider,
    baseUrl: shownAddress(baseUrl),
    name,
    hasKey: Boolean(apiKey?.trim()),
    prices: prices ?? {},
  };
}

/** The fallbacks, routes and embeddings that name no address, and so go wherever the main endpoint goes. */
export function followersOf({ fallbacks = [], routes = {}, embeddings }: WrittenModel): [name: string, Stored][] {
  const all: [string, Stored | undefined][] = [
    ...fallbacks.map((each, index): [string, Stored] => [`model.fallbacks[${index}]`, each]),
    ...Object.entries(routes).map(([purpose, each]): [string, Stored | undefined] => [`model.routes.${purpose}`, each]),
    ["model.embeddings", embeddings],
  ];
  return all.filter((entry): entry is [string, Stored] => entry[1] !== undefined && addressOf(entry[1]) === undefined);
}

/** A stored key stays with the provider and address that it was typed for. */
function destinationAfter(
  stored: Stored,
  { provider, baseUrl: typedUrl, apiKey }: TypedEndpoint,
): Destination & { hasMoved: boolean } {
  const isSameUrl = typedUrl === shownEndpoint(stored).baseUrl;
  const hasMoved = !isSameUrl || provider !== stored.provider;
  const baseUrl = hasMoved ? typedUrl || undefined : stored.baseUrl;
  return { provider, baseUrl, apiKey: apiKey || (hasMoved ? undefined : stored.apiKey), hasMoved };
}

/** A switch that was taken back for one model would leave the next one thinking, at the operator's cost. */
export function switchResets(at: Key[], { extraBody = {} }: Stored): Edit[] {
  if (!THINKING_SWITCHES.some((field) => extraBody[field] === null)) return [];
  return THINKING_SWITCHES.map((field) => [[...at, "extraBody", field]]);
}

function priceEdits(at: Key[], { input, cachedInput, output }: TypedEndpoint["prices"]): Edit[] {
  const priced = Object.entries({ input, cachedInput, output });
  if (priced.every(([, value]) => value === undefined)) return [[[...at, "prices"]]];
  return priced.map(([key, value]) => [[...at, "prices", key], value]);
}

function endpointEdits(at: Key[], stored: Stored, typed: TypedEndpoint): Edit[] {
  const { provider, baseUrl, apiKey, hasMoved } = destinationAfter(stored, typed);
  const { name, prices } = typed;
  return [
    ...Object.entries({ provider, baseUrl, name, apiKey }).map(([key, value]): Edit => [[...at, key], value]),
    ...priceEdits(at, prices),
    ...(hasMoved || name !== stored.name ? switchResets(at, stored) : []),
  ];
}

export function mainEdits(model: WrittenModel, typed: TypedEndpoint): Edit[] {
  const next = destinationAfter(model, typed);
  // The loader would take this for "no model yet", and the persona would fall silent.
  if ((next.baseUrl === undefined || URL.canParse(next.baseUrl)) && lacksKey(next))
    throw new UserError(
      t(
        "请粘贴这家服务商的 API 密钥。已保存的密钥不会发给新的服务商或地址。",
        "Paste this provider's API key. A stored key is never sent to a new provider or address.",
      ),
    );
  return endpointEdits(["model"], model, typed);
}

/** Of the first fallback. */
export function fallbackEdits({ fallbacks = [] }: WrittenModel, typed: TypedEndpoint): Edit[] {
  return endpointEdits(["model", "fallbacks", 0], fallbacks[0] ?? {}, typed);
}

/** One endpoint's prices. `at` is where it is written, as in `model.fallbacks.0`. */
export const pricedSchema = z.strictObject({ at: z.string(), name: z.string(), prices: typedPricesSchema });
export type Priced = z.output<typeof pricedSchema>;

function pricedPaths({ config }: Parsed): { path: Key[]; at: string; name: string }[] {
  return endpointsOf(config.model).map(([path, { name }]) => ({
    path: ["model", ...path],
    at: ["model", ...path].join("."),
    name,
  }));
}

/** Every endpoint under `model`, since a cap in money needs the prices of each. */
export function shownPrices(now: Parsed): Priced[] {
  return pricedPaths(now).map(({ path, at, name }) => ({
    at,
    name,
    prices: (valueAt(now.written, path) as Stored).prices ?? {},
  }));
}

export function pricesEdits(now: Parsed, typed: readonly Priced[]): Edit[] {
  return typed.flatMap(({ at, name, prices }) => {
    const found = pricedPaths(now).find((it) => it.at === at && it.name === name);
    if (found) return priceEdits(found.path, prices);
    throw new UserError(t("模型已经换过了，请刷新页面。", "The models have changed since. Reload the page."));
  });
}
