import type { Text } from "../src/base/index.js";
import { configForm, type Field } from "./fields.js";

/** A setting that some advice names. Without a label, only the file can set it. */
export interface Mentioned {
  /** Without the entries of lists, as in `connectors.token`. */
  key: string;
  label: Text | null;
}

function settingsIn({ fields }: Field, above: string[] = []): Mentioned[] {
  return fields.flatMap((field) => {
    if (field.key === "*") return settingsIn(field, above);
    const path = [...above, field.key];
    return [{ key: path.join("."), label: field.label ?? null }, ...settingsIn(field, path)];
  });
}

/** `word` is a whole key, or the end of one in the section `under`. Of several, the least deep is meant. */
export function settingMeant(word: string, under: string): Mentioned | undefined {
  const all = settingsIn(configForm());
  const ending = all.filter(({ key }) => key.startsWith(`${under}.`) && key.endsWith(`.${word}`));
  return ending.toSorted((a, b) => a.key.length - b.key.length)[0] ?? all.find(({ key }) => key === word);
}
