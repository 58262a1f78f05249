import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { act, type Result, useRead } from "../../api.js";
import { t } from "../../language.js";
import { ActionForm } from "../../parts/acting.js";
import { Field, Loaded, Notice } from "../../parts/layout.js";
import { Until } from "../../parts/time.js";
import { linkTo } from "../../place.js";

type Bound = Result<"characters/place"> & { where: string };

/** The character and the notes of a connector or a chat. An empty `where` is everywhere. */
export function Binding({ where }: { where: string }): JSX.Element {
  return (
    <Loaded from={useRead("characters/place", { where })}>
      {(bound) => (
        <div class="stack" key={where}>
          <p>
            {t("它现在是：", "It is now: ")}
            <strong>
              <bdi>{bound.name}</bdi>
            </strong>
          </p>
          {bound.overriddenUntil && (
            <Notice tone="warn">
              {t("命令行设的临时替换优先于这里的选择，", "An override from the command line outranks this choice ")}
              <Until at={bound.overriddenUntil} />
            </Notice>
          )}
          <Choice {...bound} where={where} />
          {where && <Notes {...bound} where={where} />}
        </div>
      )}
    </Loaded>
  );
}

interface Edit {
  value: string;
  set(value: string): void;
  save(): Promise<unknown>;
}

/** Follows what is stored until it is edited, and then remembers what the edit began from. */
function useEdit(name: "characters/bind" | "characters/notes", where: string, stored: string): Edit {
  const [edit, setEdit] = useState<{ value: string; was: string } | null>(null);
  const { value, was } = edit ?? { value: stored, was: stored };
  if (edit && edit.value === edit.was && edit.value === stored) setEdit(null);
  return {
    value,
    set: (value) => setEdit({ value, was }),
    async save() {
      const result = await act(name, { where, value, was });
      const saved = value.trim();
      setEdit((now) => ({ value: now && now.value !== value ? now.value : saved, was: saved }));
      return result;
    },
  };
}

function Choice({ where, character }: Bound): JSX.Element {
  const characters = useRead("characters/list", {}, false).data?.characters ?? [];
  const { value, set, save } = useEdit("characters/bind", where, character);
  const hint = (
    <>
      {t("只换名字和性格，记忆不变。", "It changes the name and manner, and no memory. ")}
      {where.includes(":") && <a href={linkTo("persona")}>{t("导入角色卡", "Import a card")}</a>}
    </>
  );
  return (
    <ActionForm submit={t("保存角色", "Save the character")} run={save}>
      <Field label={t("角色", "Character")} hint={hint}>
        <select value={value} onChange={(event) => set(event.currentTarget.value)}>
          <option value="">
            {where ? t("不单独指定", "None of its own") : t("“设置”里的人设", "The persona from Set-up")}
          </option>
          {characters.map(({ id, name, problem }) => (
            <option key={id} value={id} disabled={problem !== null}>
              {name} ({id})
            </option>
          ))}
        </select>
      </Field>
    </ActionForm>
  );
}

function Notes({ where, notes, maxNotes }: Bound): JSX.Element {
  const { value, set, save } = useEdit("characters/notes", where, notes);
  return (
    <ActionForm submit={t("保存须知", "Save the notes")} run={save}>
      <Field
        label={t("须知", "Notes")}
        hint={t(
          `比如群规，最多 ${maxNotes} 字。它在这里的每个回合都会看到，也可能说给任何人听。`,
          `Such as a group's rules, in up to ${maxNotes} characters. It sees them at every turn here, and may repeat them to anyone.`,
        )}
      >
        <textarea rows={5} maxLength={maxNotes} value={value} onInput={(event) => set(event.currentTarget.value)} />
      </Field>
    </ActionForm>
  );
}
