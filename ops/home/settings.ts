import { isDeepStrictEqual } from "node:util";
import { type CompiledFilter, compileFilter, type FilterSource } from "../../adapters/filter/filter.js";
import { settingsOf } from "../../config/load.js";
import type { Config } from "../../config/schema.js";
import type { Settings } from "../../src/ports/index.js";

let last: { source: FilterSource; filter: CompiledFilter | undefined } | undefined;

/** A config's word filter, which is compiled again only if its words or patterns have changed. */
export function filterOf({ filter, listedWords = [] }: Config): CompiledFilter | undefined {
  const { words = [], patterns = [], incoming = false } = filter ?? {};
  const source = { words: words.concat(listedWords), patterns, incoming };
  if (!last || !isDeepStrictEqual(last.source, source)) last = { source, filter: compileFilter(source) };
  return last.filter;
}

/** What an engine runs on: the config's settings, and the filter, which `config/` cannot make. */
export function engineSettings(config: Config): Settings {
  return { ...settingsOf(config), wordFilter: filterOf(config) };
}
