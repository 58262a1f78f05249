import { isDeepStrictEqual } from "node:util";
import { z } from "zod";
import { type Text, t, UserError } from "../src/base/index.js";
import type { Key } from "./draft.js";
import { type Edit, type InvalidEdit, NOT_SAVED, onlyInFile } from "./edit.js";
import { shownAddress, switchResets } from "./endpoint-edits.js";
import { firstConfig } from "./example.js";
import { childOf, configForm, type Field, fieldsTo } from "./fields.js";
import { type Parsed, parseSource } from "./load.js";
import { lacksKey, writtenSchema } from "./model.js";
import { stampAt, titleOf, valueAt } from "./stamp.js";
import { joined } from "./wording.js";

/** One field that the operator changed. Without a value it is removed, and `{}` adds a section. */
export const changeSchema = z.strictObject({
  path: z
    .array(z.union([z.string().max(200), z.int().nonnegative()]))
    .min(1)
    .max(10),
  value: z
    .union([z.string().trim(), z.number(), z.boolean(), z.null(), z.array(z.string()), z.strictObject({})])
    .optional(),
  /** Its `stampAt` when the operator began to change it. */
  was: z.string(),
});
export type Change = z.output<typeof changeSchema>;

function childrenOf(field: Field, value: object): [Key, Field | undefined, unknown][] {
  return Object.entries(value).map(([name, each]) => {
    const key = Array.isArray(value) ? Number(name) : name;
    return [key, childOf(field, key), each];
  });
}

/** What a form may see of the file: of a secret only that it is set, and nothing of what only the file may name. */
export function shownValues(value: unknown, field: Field | undefined): unknown {
  if (!field || field.kind === "file") return undefined;
  if (field.isSecret) return value ? true : undefined;
  if (typeof value === "string") return /url$/i.test(field.key) ? shownAddress(value) : value;
  if (field.fields.length === 0) return value;
  const shown = childrenOf(field, Object(value)).map(([key, child, each]) => [key, shownValues(each, child)]);
  return Array.isArray(value) ? shown.map(([, each]) => each) : Object.fromEntries(shown);
}

function holdsFileOnly(value: unknown, field: Field | undefined): boolean {
  if (!field || field.kind === "file") return true;
  return field.fields.length > 0 && childrenOf(field, Object(value)).some(([, it, each]) => holdsFileOnly(each, it));
}

/** A key as the page names it, such as "Model › Prices". Past what has a label, it goes on in the file's words. */
export function labelOf(path: readonly PropertyKey[], written?: unknown): Text {
  const keys = path as Key[];
  const names = keys.map((key, depth) => {
    const at = keys.slice(0, depth + 1);
    if (typeof key === "number") return titleOf(valueAt(written, at)) ?? `#${key + 1}`;
    return fieldsTo(at)?.at(-1)?.label ?? key;
  });
  return joined(names, " › ");
}

/** What in a sentence can only be a key, as in `budget.costPerDay` or `apiKey`. */
const KEY = /\b[a-z]+(?:[A-Z]|\.[a-z])[\w.]*\w/g;

/** The loader names other keys in full, or as they are written under or beside the one at `path`. */
function withLabels(message: Text, path: readonly PropertyKey[]): Text {
  const reword = (text: string, quote: (label: Text) => string): string =>
    text.replace(KEY, (key) => {
      const near = [path, path.slice(0, -1)].map((at) => fieldsTo([...(at as Key[]), key])?.at(-1)?.label);
      const label = fieldsTo(key.split(".")) ? labelOf(key.split(".")) : near.find(Boolean);
      return label ? quote(label) : key;
    });
  return t(
    reword(message.zh, ({ zh }) => `“${zh}”`).replace(/ (?=“)|(?<=”) /g, ""),
    reword(message.en, ({ en }) => `"${en}"`),
  );
}

export function inPageWords({ problems }: InvalidEdit): UserError {
  const lines = problems.map(({ path = [], message }) => {
    const { zh, en } = labelOf(path);
    const fix = withLabels(message, path);
    return t(`${zh}：${fix.zh}`, `${en}: ${fix}`);
  });
  return new UserError(joined([NOT_SAVED, ...lines], "\n"));
}

export function conflictOver(names: Text[]): UserError {
  const { zh, en } = joined(names, t("、", ", "));
  return new UserError(
    t(
      `没有保存：你打开这一页之后，“${zh}”在别处被改过。再保存一次就以你的为准；刷新页面则保留别处的改动。`,
      `Nothing was saved: "${en}" was changed elsewhere after you opened this page. Save again to replace that, or reload to keep it.`,
    ),
  );
}

/** An entry that stays keeps its line, with its comment or variable. */
export function listEdits(path: Key[], stored: readonly string[], typed: readonly string[]): Edit[] {
  const added = [...new Set(typed)].filter((each) => !stored.includes(each));
  return [
    ...added.map((each, index): Edit => [[...path, stored.length + index], each]),
    ...stored.flatMap((each, index): Edit[] => (typed.includes(each) ? [] : [[[...path, index]]])).reverse(),
  ];
}

function editsOf({ path, value }: Change, written: unknown): Edit[] {
  const field = fieldsTo(path)?.at(-1);
  const stored = valueAt(written, path);
  const isWhole = field !== undefined && field.fields.length > 0;
  const isAdded = isDeepStrictEqual(value, {});
  if (!field || field.isFixed || (isWhole && !isAdded && holdsFileOnly(stored, field))) throw onlyInFile(path);
  if (isAdded) return stored === undefined ? [[path, {}]] : [];
  if (Array.isArray(value))
    return value.length === 0 ? [[path, []]] : listEdits(path, Array.isArray(stored) ? stored.map(String) : [], value);
  const above = path.slice(0, -1);
  const isOtherModel = path[0] === "model" && ["provider", "baseUrl", "name"].includes(field.key);
  return [[path, value], ...(isOtherModel ? switchResets(above, Object(valueAt(written, above))) : [])];
}

/** The loader would take a main model without its key for "no model yet", and the persona would fall silent. */
function refuseKeyless({ written, config }: Parsed, changes: readonly Change[]): void {
  const own = changes.filter(({ path }) => path.length === 2 && path[0] === "model");
  const next = { ...written.model, ...Object.fromEntries(own.map(({ path, value }) => [path[1], value])) };
  const { data } = writtenSchema.pick({ provider: true, baseUrl: true, apiKey: true }).strip().safeParse(next);
  if (config.model.main && data && lacksKey(data))
    throw new UserError(t("没有保存：主模型需要 API key。", "Nothing was saved: the main model needs its API key."));
}

/** Refuses them all if any was made on a value that has changed since. */
export function changeEdits(now: Parsed, changes: readonly Change[]): Edit[] {
  const shown = shownValues(now.written, configForm());
  const stale = changes.filter(({ path, was }) => stampAt(shown, path) !== was);
  // A list's entries are removed last and from its end, so that the other paths still lead where they did.
  const rank = ({ path, value }: Change): number =>
    value === undefined && typeof path.at(-1) === "number" ? 1 / (1 + Number(path.at(-1))) : 0;
  const edits = changes.toSorted((a, b) => rank(a) - rank(b)).flatMap((change) => editsOf(change, now.written));
  if (stale.length > 0) throw conflictOver(stale.map(({ path }) => labelOf(path, now.written)));
  refuseKeyless(now, changes);
  return edits;
}

export interface Offer {
  path: Key[];
  value: Change["value"];
}

/** What the first config sets otherwise than the default, and this file does not speak of. */
export function offersFor({ written }: Parsed): Offer[] {
  const offersIn = (value: unknown, field: Field | undefined, path: Key[]): Offer[] => {
    if (field?.kind === "section")
      return childrenOf(field, Object(value)).flatMap(([key, child, each]) => offersIn(each, child, [...path, key]));
    const first = typeof value === "string" ? value.trim() : value;
    const isChosen = field?.usual !== undefined && !Array.isArray(first) && first !== field.usual;
    return isChosen && valueAt(written, path) === undefined ? [{ path, value: first as Change["value"] }] : [];
  };
  return offersIn(parseSource({ file: "", text: firstConfig(), variables: () => undefined }).written, configForm(), []);
}
