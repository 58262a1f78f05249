import { type ComponentChildren, createContext, type JSX } from "preact";
import { useContext, useState } from "preact/hooks";
import { titleOf } from "../../../../../config/stamp.js";
import { t } from "../../language.js";
import { Badge } from "../../parts/layout.js";
import { Control, type FieldProps } from "./control.js";
import type { Field, Path } from "./edits.js";
import { FilterTrial } from "./filter-trial.js";

/** The key that a link or a search leads to, with dots. */
export const Sought = createContext("");

/** A link may leave out the numbers of a list's entries. */
export function spellings(key: string): string[] {
  return [key, key.replace(/\.\d+(?=\.|$)/g, "")];
}

interface FoldProps {
  title: ComponentChildren;
  at: string;
  isOpen?: boolean;
  children: () => ComponentChildren;
}

/** Its fields are drawn only while it is open, as there are hundreds. */
export function Fold({ title, at, isOpen, children }: FoldProps): JSX.Element {
  const sought = `${useContext(Sought)}.`;
  const isSought = spellings(at).some((key) => sought.startsWith(`${key}.`));
  const [toggled, setToggled] = useState<{ open: boolean; sought: string }>();
  const open = toggled?.sought === sought ? toggled.open : isSought || Boolean(isOpen ?? toggled?.open);
  return (
    <details
      class="settings-fold"
      data-key={at}
      open={open}
      onToggle={({ currentTarget }) => setToggled({ open: currentTarget.open, sought })}
    >
      <summary>{title}</summary>
      {open && <div class="stack">{children()}</div>}
    </details>
  );
}

/** With the sections inside it that it cannot do without. */
function add({ field, path, edits }: FieldProps): void {
  edits.set(path, {});
  if (field.kind !== "section") return;
  for (const inner of field.fields)
    if (inner.fields.length > 0 && !inner.isOptional && inner.usual === undefined)
      add({ field: inner, path: [...path, inner.key], edits });
}

/** Of a section with variants, those of the one chosen, and any other that is still written and must be cleared. */
function offered({ field, path, edits }: FieldProps): Field[] {
  const fitting = field.fields.filter(({ only }) => !only || edits.valueAt([...path, only.key]) === only.value);
  const left = field.fields.filter(({ key }) => edits.valueAt([...path, key]) !== undefined);
  return [...fitting, ...left].filter(({ key }, index, all) => all.findIndex((it) => it.key === key) === index);
}

export function Fields({ fields, path, edits }: Omit<FieldProps, "field"> & { fields: Field[] }): JSX.Element {
  const each = fields.map((field) => ({ field, path: [...path, field.key], edits }));
  const inFile = fields.filter(({ kind }) => kind === "file").map(({ key }) => key);
  const controls = each.filter(({ field }) => field.kind !== "file" && field.fields.length === 0);
  return (
    <>
      {controls.length > 0 && (
        <div class="settings-grid">
          {controls.map((props) => (
            <Control key={props.field.key} {...props} />
          ))}
        </div>
      )}
      {each.map((props) => props.field.fields.length > 0 && <Section key={props.field.key} {...props} />)}
      {inFile.length > 0 && (
        <small>
          {t("为了安全，这些只能在 config.yaml 里改：", "For safety, only config.yaml can set these: ")}
          {inFile.join(", ")}
        </small>
      )}
    </>
  );
}

function Entries({ field, path, edits }: FieldProps): JSX.Element {
  const [name, setName] = useState("");
  const entry = field.fields[0] as Field;
  const keys = edits.keysAt(path);
  const isNamed = field.kind === "named";
  const next = isNamed ? name.trim() : keys.length;
  // One at a time in a list, so that taking one back cannot leave a gap.
  const isAdding = !isNamed && keys.some((key) => edits.editAt([...path, key])?.value);
  function addEntry(): void {
    if (entry.fields.length > 0) add({ field: entry, path: [...path, next], edits });
    else edits.set([...path, next], 0, "0");
    setName("");
  }
  return (
    <>
      {keys.map((key) => {
        const props = { field: entry, path: [...path, key], edits };
        return entry.fields.length > 0 ? <Section key={key} {...props} /> : <Control key={key} {...props} />;
      })}
      {!isAdding && !entry.fields.some(({ isFixed }) => isFixed) && (
        <div class="row">
          {isNamed && (
            <input
              aria-label={t("新一项的名字", "Name of a new entry")}
              placeholder={t("新一项的名字", "Name of a new entry")}
              value={name}
              onInput={({ currentTarget }) => setName(currentTarget.value)}
            />
          )}
          <button type="button" disabled={next === "" || keys.includes(next)} onClick={addEntry}>
            {t("添加一项", "Add one")}
          </button>
        </div>
      )}
    </>
  );
}

function titleAt({ field, path, edits }: FieldProps): string {
  const key = path.at(-1) as Path[number];
  return field.label ?? (typeof key === "string" ? key : (titleOf(edits.valueAt(path)) ?? `#${key + 1}`));
}

/** A key that holds other keys. One that may be left out can be added and removed whole. */
export function Section(props: FieldProps): JSX.Element {
  const { field, path, edits } = props;
  const isRemovable = (field.isOptional || field.key === "*") && !field.fields.some(({ isFixed }) => isFixed);
  const isAbsent = isRemovable && edits.valueAt(path) === undefined;
  const edit = edits.editAt(path);
  const title = (
    <>
      <strong>{titleAt(props)}</strong>{" "}
      {isAbsent && <Badge>{edit ? t("保存后移除", "Removed on saving") : t("未启用", "Off")}</Badge>}{" "}
      <small>{field.help}</small>
    </>
  );
  const body = (): JSX.Element => (
    <>
      {!isAbsent && (field.kind === "section" ? <Fields {...props} fields={offered(props)} /> : <Entries {...props} />)}
      {!isAbsent && path.join() === "filter" && <FilterTrial />}
      {isRemovable && (
        <div class="row">
          {isAbsent ? (
            <button type="button" onClick={() => (edit ? edits.undo(path) : add(props))}>
              {edit ? t("不移除了", "Keep it") : t("启用", "Turn on")}
            </button>
          ) : (
            <button type="button" class="danger" onClick={() => edits.set(path, undefined)}>
              {t(`移除“${titleAt(props)}”`, `Remove "${titleAt(props)}"`)}
            </button>
          )}
        </div>
      )}
    </>
  );
  return (
    <Fold title={title} at={path.join(".")} isOpen={field.key === "*" && edit?.value ? true : undefined}>
      {body}
    </Fold>
  );
}
