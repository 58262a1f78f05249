import type { JSX } from "preact";
import { t } from "../../language.js";
import { Field as Labelled } from "../../parts/layout.js";
import type { Edits, Field, Path } from "./edits.js";

export interface FieldProps {
  field: Field;
  path: Path;
  edits: Edits;
}

/** Also with the digits of a Chinese keyboard. What is no number stays text, for the bridge to refuse. */
export function numberOf(text: string): number | string | undefined {
  const plain = text.normalize("NFKC").replace("。", ".").trim();
  if (plain === "") return undefined;
  return Number.isFinite(Number(plain)) ? Number(plain) : plain;
}

function listOf(text: string, { holdsIds, usual }: Field): string[] | undefined {
  const entries = holdsIds ? (text.normalize("NFKC").match(/[^\s,;、]+/g) ?? []) : text.split("\n");
  const filled = entries.map((entry) => entry.trim()).filter(Boolean);
  // Unwritten, it would have its default again.
  return filled.length > 0 || Object(usual).length > 0 ? filled : undefined;
}

function boundsOf({ kind, bounds: { min, above, max } = {} }: Field): string {
  if (kind === "list")
    return t("每行一个。", "One a line. ") + (max === undefined ? "" : t(`最多 ${max} 个。`, `Up to ${max}.`));
  if (kind !== "number") return max === undefined ? "" : t(`最多 ${max} 个字。`, `Up to ${max} characters.`);
  if (above !== undefined)
    return max === undefined
      ? t(`大于 ${above}。`, `Above ${above}.`)
      : t(`大于 ${above}，不超过 ${max}。`, `Above ${above}, up to ${max}.`);
  if (min === undefined) return "";
  return max === undefined ? t(`至少 ${min}。`, `At least ${min}.`) : t(`${min} 到 ${max}。`, `${min} to ${max}.`);
}

const ON_OFF = [
  { value: "true", label: t("开", "On") },
  { value: "false", label: t("关", "Off") },
];

export function wordsFor({ choices = ON_OFF }: Field, value: unknown): string {
  return choices.find((choice) => choice.value === String(value))?.label ?? String(value);
}

function Input({ field, path, edits }: FieldProps): JSX.Element {
  const { kind, usual, isSecret, isFixed, bounds, choices = ON_OFF } = field;
  const value = edits.valueAt(path);
  const typed = edits.editAt(path)?.text;
  const takes =
    (parse: (text: string) => Parameters<Edits["set"]>[1]) =>
    ({ currentTarget }: { currentTarget: { value: string } }) =>
      edits.set(path, parse(currentTarget.value), currentTarget.value);
  if (kind === "choice" || kind === "switch") {
    const parse = (text: string): string | boolean => (kind === "switch" ? text === "true" : text);
    return (
      <select
        disabled={isFixed}
        value={String(value ?? usual ?? "")}
        onInput={takes((it) => (it ? parse(it) : undefined))}
      >
        {usual === undefined && <option value="">{t("未指定", "Not chosen")}</option>}
        {choices.map((choice) => (
          <option key={choice.value} value={choice.value}>
            {choice.label}
          </option>
        ))}
      </select>
    );
  }
  if (kind === "list") {
    const list = value ?? usual;
    const text = typed ?? (Array.isArray(list) ? list.join("\n") : "");
    const rows = Math.min(10, text.split("\n").length + 1);
    return <textarea rows={rows} disabled={value === true} value={text} onInput={takes((it) => listOf(it, field))} />;
  }
  if (isSecret)
    return (
      <input
        type="password"
        autocomplete="new-password"
        placeholder={value === true ? t("已设置，留空则不变", "Set; leave blank to keep it") : undefined}
        value={typed ?? ""}
        onInput={({ currentTarget: { value: text } }) => (text.trim() ? edits.set(path, text, text) : edits.undo(path))}
      />
    );
  if (kind === "text" && (bounds?.max ?? 0) > 1000)
    return <textarea rows={8} value={typed ?? String(value ?? usual ?? "")} onInput={takes((it) => it)} />;
  const isOff = value === null && usual !== null;
  const blank =
    isOff || usual === null ? t("无", "None") : usual ? t(`默认 ${usual}`, `By default ${usual}`) : undefined;
  return (
    <input
      inputMode={kind === "number" ? "decimal" : undefined}
      spellcheck={false}
      autocapitalize="none"
      disabled={isFixed || isOff}
      placeholder={blank}
      value={typed ?? String(value ?? "")}
      onInput={takes(kind === "number" ? numberOf : (it) => it.trim() || undefined)}
    />
  );
}

/** The one value of a field that cannot be typed, and the words for it. */
function specialOf({ field, path, edits }: FieldProps): [boolean | null | undefined, string] | undefined {
  if (field.takesAll) return [true, t("全部", "All")];
  if (field.isNullable && field.usual) return [null, t("不设", "None")];
  const isCleared = edits.editAt(path) !== undefined && edits.valueAt(path) === undefined;
  const isSet = edits.valueAt(path) === true;
  return field.isSecret && (isSet || isCleared) ? [undefined, t("清除", "Clear it")] : undefined;
}

/** One key that holds a value or a list of them, with its label, help and bounds. */
export function Control(props: FieldProps): JSX.Element {
  const { field, path, edits } = props;
  const special = specialOf(props);
  return (
    <div class="settings-control" data-key={path.join(".")}>
      <Labelled label={field.label ?? String(path.at(-1))} hint={[field.help, boundsOf(field)].join(t("", " "))}>
        <Input {...props} />
      </Labelled>
      {special && (
        <label class="row">
          <input
            type="checkbox"
            checked={edits.valueAt(path) === special[0]}
            onInput={({ currentTarget: { checked } }) =>
              checked || !field.isSecret ? edits.set(path, checked ? special[0] : undefined) : edits.undo(path)
            }
          />
          {special[1]}
        </label>
      )}
    </div>
  );
}
