import { z } from "zod";
import type { Path } from "./problem.js";
import { configSchema } from "./schema.js";

export type Outline = z.core.JSONSchema.JSONSchema;

/** A schema as plain data, which answers "what may be written here?" without a second list of keys. */
export function outlineOf(schema: z.ZodType): Outline {
  return z.toJSONSchema(schema, { io: "input", unrepresentable: "any", metadata: z.registry<z.GlobalMeta>() });
}

const CONFIG = outlineOf(configSchema);

function alternatives(outline: Outline["items"]): Outline[] {
  if (typeof outline !== "object" || Array.isArray(outline)) return [];
  return (outline.anyOf ?? outline.oneOf)?.flatMap(alternatives) ?? [outline];
}

function outlinesAt(path: Path, root = CONFIG): Outline[] {
  return path.reduce<Outline[]>(
    (outlines, key) =>
      outlines.flatMap(({ items, properties, additionalProperties }) =>
        alternatives(typeof key === "number" ? items : (properties?.[String(key)] ?? additionalProperties)),
      ),
    [root],
  );
}

/** JSON Schema's type names. Empty under an unknown key, and where anything goes. */
export function typesAt(path: Path, root = CONFIG): string[] {
  return outlinesAt(path, root).flatMap(({ type }) => type ?? []);
}

/** Whether a key takes any words at all, as a name does, and an id, an address or a choice does not. */
export function isFreeText(path: Path, root = CONFIG): boolean {
  const takesText = (it: Outline): boolean => it.type === "string" && !(it.enum ?? it.const ?? it.format ?? it.pattern);
  return outlinesAt(path, root).some(takesText) && !typesAt(path, root).includes("integer");
}

/** The fixed words that a key takes, if it takes only those. */
export function choicesAt(path: Path): unknown[] {
  return outlinesAt(path).flatMap((outline) => outline.enum ?? outline.const ?? []);
}

export function keysAt(path: Path): string[] {
  return outlinesAt(path).flatMap(({ properties }) => Object.keys(properties ?? {}));
}

/** The top-level sections that take this key, directly or in their entries. */
export function sectionsWith(key: string): string[] {
  return keysAt([]).filter((section) => [...keysAt([section]), ...keysAt([section, 0])].includes(key));
}
