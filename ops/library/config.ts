import { z } from "zod";
import { compileFilter } from "../../adapters/filter/filter.js";
import { filterSchema } from "../../config/filter.js";
import { personaSettingsSchema } from "../../config/schema.js";
import { t, UserError } from "../../src/base/index.js";
import { getLife, updateLife } from "../../src/chat/index.js";
import { chatRulesSchema, type Settings } from "../../src/ports/index.js";
import type { Session, Tx } from "../../src/store/index.js";
import { check } from "./inputs.js";

const { memory, budget } = personaSettingsSchema.shape;

/** A key that the library could not honour is refused, so that nobody relies on it. */
const configSchema = personaSettingsSchema.extend({
  ...chatRulesSchema.pick({ groups: true, chattiness: true, proactive: true }).shape,
  acts: z.boolean().default(false),
  reminders: z.boolean().default(false),
  paidRetries: z.int().min(0).max(5).default(0),
  filter: filterSchema.omit({ files: true }).optional(),
  stickers: z.undefined({ error: "the library carries text alone; remove it" }).optional(),
  memory: memory
    .unwrap()
    .extend({ vault: z.literal(false, { error: "the library keeps no vault; remove it" }).default(false) })
    .prefault({}),
  budget: budget
    .unwrap()
    .extend({ costPerDay: z.null({ error: "a host's model has no prices; cap tokensPerDay instead" }).default(null) })
    .prefault({}),
});

/** The keys of config.yaml that bound the persona, with a connector's `chattiness`, `proactive` and `groups` among them. */
export type Config = z.input<typeof configSchema>;

export function toSettings(config: Config): Settings {
  const { groups, chattiness, proactive, filter, ...settings } = check(configSchema, config);
  const stranger = [...settings.owners, ...settings.blocked].some((speaker) => !speaker.startsWith("host:"));
  if (stranger)
    throw new UserError(
      t(
        'owners 和 blocked 的每一项都应写成 "host:" 加上发言者的 id。',
        'Write each of owners and blocked as "host:" and the speaker\'s id.',
      ),
    );
  if (Array.isArray(settings.trial) && settings.trial.some((chat) => !chat.startsWith("host:")))
    throw new UserError(
      t('trial 的每一项都应写成 "host:group:500" 这样。', 'Write each entry of trial as in "host:group:500".'),
    );
  return {
    ...settings,
    wordFilter: filter && compileFilter(filter),
    chatRules: { host: chatRulesSchema.parse({ groups, chattiness, proactive }) },
  };
}

/** Sections merge key by key. A list, like any other value, is replaced. */
function mergeConfigs(base: Config, changes: Config): Config {
  const isSection = (value: unknown): value is object => value instanceof Object && !Array.isArray(value);
  const entries = Object.entries(changes).filter(([, value]) => value !== undefined);
  return {
    ...base,
    ...Object.fromEntries(
      entries.map(([key, value]) => [key, isSection(value) ? { ...Object(base)[key], ...value } : value]),
    ),
  };
}

/** The constructor's config, under the changes that have been stored. */
export async function loadSettings(session: Session, base: Config = {}): Promise<Settings> {
  return toSettings(mergeConfigs(base, JSON.parse((await getLife(session)).overrides)));
}

/** Invalid changes throw, which undoes the write. */
export async function storeChanges(tx: Tx, base: Config | undefined, changes: Config): Promise<Settings> {
  const overrides = mergeConfigs(JSON.parse((await getLife(tx)).overrides), changes);
  await updateLife(tx, { overrides: JSON.stringify(overrides) });
  return toSettings(mergeConfigs(base ?? {}, overrides));
}
