import { z } from "zod";
import { conflictOver, labelOf, listEdits } from "../../../../config/changes.js";
import type { Key } from "../../../../config/draft.js";
import type { Edit } from "../../../../config/edit.js";
import {
  fallbackEdits,
  followersOf,
  mainEdits,
  pricedSchema,
  pricesEdits,
  shownEndpoint,
  shownPrices,
  typedEndpointSchema,
} from "../../../../config/endpoint-edits.js";
import { type Form, formEdits, formSchema, showForm } from "../../../../config/forms.js";
import { type Parsed, parseSource, readSource } from "../../../../config/load.js";
import type { EndpointConfig, ModelConfig } from "../../../../config/model.js";
import { sentences, t, UserError } from "../../../../src/base/index.js";
import { layersIn } from "../../../../src/chat/index.js";
import { DEFAULT_TOKEN_CAP, type Failure, speakerSchema } from "../../../../src/ports/index.js";
import { type Finding, findForm, tryEndpoint } from "../../../eval/try-endpoint.js";
import type { Context } from "../../context.js";
import { action, nothing, read } from "../../route.js";
import { save, saveAndCheck } from "./saving.js";

/** What follows a call that failed and may have been billed. */
const recoverySchema = z.discriminatedUnion("kind", [
  z.strictObject({ kind: z.enum(["none", "retry"]) }),
  z.strictObject({ kind: z.literal("fallback"), endpoint: typedEndpointSchema }),
]);
type Recovery = z.output<typeof recoverySchema>;

const personaSchema = z.strictObject({
  name: z.string().trim(),
  instructions: z.string().trim(),
  language: z.enum(["zh", "en"]),
  timezone: z.string().trim(),
  owners: z.array(z.string().trim().min(1).max(200)).max(100),
});

function recoveryOf({ written, config }: Parsed): Recovery["kind"] {
  if (written.model?.fallbacks?.length) return "fallback";
  return config.model.paidRetries > 0 ? "retry" : "none";
}

/** While the kind stays, so does anything finer that the file says, such as a second fallback or three retries. */
function recoveryEdits(now: Parsed, recovery: Recovery): Edit[] {
  const { model = {} } = now.written;
  const retries: Edit[] =
    recovery.kind === recoveryOf(now) ? [] : [[["model", "paidRetries"], recovery.kind === "retry" ? 1 : undefined]];
  if (recovery.kind === "fallback") {
    if (!now.config.model.main) throw new UserError(t("请先保存主模型。", "Save the main model first."));
    return [...retries, ...fallbackEdits(model, recovery.endpoint)];
  }
  if ((model.fallbacks?.length ?? 0) > 1)
    throw new UserError(
      t("config.yaml 里列了多个备用模型。请到文件里删除。", "config.yaml lists several fallbacks. Remove them there."),
    );
  return [...retries, [["model", "fallbacks"]]];
}

/** `was` is what the form showed when its edit began. */
function refuseStale(key: string, stored: unknown, was: string): void {
  if (JSON.stringify(stored) !== was) throw conflictOver([labelOf(key.split("."))]);
}

const whichSchema = z.enum(["main", "fallback"]).default("main");

/** The endpoint that a turn would call first or second, and its path under `model`. */
function tested(
  { main, routes, fallbacks }: ModelConfig,
  which: z.output<typeof whichSchema>,
): [Key[], EndpointConfig] {
  const [path, endpoint] =
    which === "fallback"
      ? [["fallbacks", 0], fallbacks[0]]
      : [routes.control ? ["routes", "control"] : [], routes.control ?? main];
  if (!endpoint)
    throw new UserError(t(`还没有保存${which === "main" ? "主" : "备用"}模型。`, `No ${which} model is saved yet.`));
  return [path, endpoint];
}

export interface Tested {
  name: string;
  failure: Pick<Failure, "problem" | "fix"> | null;
  other: { form: Form; keys: string } | undefined;
}

async function testModel(context: Context, which: z.output<typeof whichSchema>): Promise<Tested> {
  const { engine, model, clock, isDemo } = context;
  const home = { ...context.home, settings: engine.settings };
  const [, options] = tested(context.config().model, which);
  const scripted = isDemo && model.route("control")[0];
  const { failure, form }: Finding = scripted
    ? { failure: await tryEndpoint(home, model, scripted) }
    : await findForm(home, options, clock);
  return {
    name: scripted ? scripted.name : options.name,
    failure: failure && { problem: failure.problem, fix: failure.fix },
    other: form && { form, keys: showForm(form) },
  };
}

export const settingsApi = {
  /** From the file, since the loaded config forgets a model that still lacks its key. */
  "setup/settings": read(nothing, async ({ home, engine: { settings }, clock }) => {
    const now = parseSource(readSource(home.folder));
    const { model = {} } = now.written;
    const { persona, owners, budget } = now.config;
    const { name, instructions, language, timezone } = persona;
    return {
      main: shownEndpoint(model),
      followers: followersOf(model).map(([path]) => path),
      recovery: recoveryOf(now),
      fallback: shownEndpoint(model.fallbacks?.[0] ?? {}),
      budget: { tokensPerDay: budget.tokensPerDay, costPerDay: budget.costPerDay },
      defaultTokenCap: DEFAULT_TOKEN_CAP,
      models: shownPrices(now),
      persona: { name, instructions, language, timezone, owners },
      trialNewGroups: now.config.trialNewGroups,
      isOutranked: layersIn({ settings, now: clock.now() }, null).some(
        ({ values }) => values.name || values.instructions,
      ),
    };
  }),

  "setup/save-model": action(typedEndpointSchema, (context, typed) =>
    save(context, ({ written }) => mainEdits(written.model ?? {}, typed)),
  ),

  "settings/save-model": action(
    z.strictObject({ typed: typedEndpointSchema, was: z.string() }),
    (context, { typed, was }) =>
      saveAndCheck(context, ({ written: { model = {} } }) => {
        refuseStale("model", shownEndpoint(model), was);
        return mainEdits(model, typed);
      }),
  ),

  "settings/save-recovery": action(
    z.strictObject({ recovery: recoverySchema, was: z.string() }),
    (context, { recovery, was }) =>
      saveAndCheck(context, (now) => {
        refuseStale("model.fallbacks", [recoveryOf(now), shownEndpoint(now.written.model?.fallbacks?.[0] ?? {})], was);
        return recoveryEdits(now, recovery);
      }),
  ),

  "setup/test-model": action(z.object({ which: whichSchema }), (context, { which }) => testModel(context, which)),

  /** A failure is a refusal here, so that its receipt does not say "done". */
  "settings/test-model": action(z.object({ which: whichSchema }), async (context, { which }) => {
    const { name, failure, other } = await testModel(context, which);
    if (!failure) return { name, other };
    const after =
      other && t(`现在的设置被拒绝了；改用 ${other.keys} 之后：`, `It refused these settings. With ${other.keys}:`);
    throw new UserError(sentences(after, failure.problem, failure.fix));
  }),

  "setup/save-form": action(z.strictObject({ which: whichSchema, form: formSchema }), (context, { which, form }) =>
    save(context, ({ config }) => formEdits(tested(config.model, which)[0], form)),
  ),

  /** Prices are saved with the caps, since the file is valid only with both. */
  "setup/save-budget": action(
    z.strictObject({
      tokensPerDay: z.number().nullable(),
      costPerDay: z.number().nullable(),
      models: z.array(pricedSchema).default([]),
    }),
    (context, { models, ...caps }) =>
      save(context, (now) => [
        ...pricesEdits(now, models),
        ...(["tokensPerDay", "costPerDay"] as const)
          .filter((key) => caps[key] !== now.config.budget[key])
          .map((key): Edit => [["budget", key], caps[key]]),
      ]),
  ),

  "setup/save-recovery": action(recoverySchema, (context, recovery) =>
    save(context, (now) => recoveryEdits(now, recovery)),
  ),

  "setup/save-trial": action(z.strictObject({ trialNewGroups: z.boolean() }), (context, { trialNewGroups }) =>
    save(context, () => [[["trialNewGroups"], trialNewGroups]]),
  ),

  "setup/save-persona": action(personaSchema, (context, { owners, ...persona }) =>
    save(context, ({ config }) => [
      ...personaSchema
        .omit({ owners: true })
        .keyof()
        .options.filter((key) => persona[key] !== config.persona[key])
        .map((key): Edit => [["persona", key], persona[key]]),
      ...listEdits(
        ["owners"],
        config.owners,
        owners.map((id) => speakerSchema.safeParse(id).data ?? id),
      ),
    ]),
  ),
};
