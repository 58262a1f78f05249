import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { act, type Result, useRead } from "../../api.js";
import { t } from "../../language.js";
import { ActionButton, ActionForm, useActing } from "../../parts/acting.js";
import { Card, Empty, Field, Loaded, Notice } from "../../parts/layout.js";
import { uploadOf } from "../../parts/upload.js";
import { linkTo } from "../../place.js";
import { ChatPicker, Tick } from "../memory/finding.js";
import { Binding } from "./binding.js";

const PASSAGES: Partial<Record<string, string>> = {
  instructions: t("人设", "Instructions"),
  description: t("描述", "Description"),
  personality: t("性格", "Personality"),
  scenario: t("场景", "Scenario"),
  system_prompt: t("系统提示词", "System prompt"),
  post_history_instructions: t("历史后指令", "Post-history instructions"),
  character_note: t("角色备注", "Character's note"),
};

export function Characters({ where }: { where: string }): JSX.Element {
  return (
    <Loaded from={useRead("characters/list", {}, false)}>
      {({ characters, maxMib }) => (
        <div class="columns">
          <div class="stack">
            <Card title={t("已有的角色", "Characters")}>
              {characters.length === 0 && (
                <Empty>
                  {t(
                    "还没有角色。导入一张角色卡，它就能在某个地方换个身份。",
                    "There are none yet. Import a card, and it can be someone else in one place.",
                  )}
                </Empty>
              )}
              {characters.map((character) => (
                <Listed key={character.id} {...character} />
              ))}
            </Card>
            <Import maxMib={maxMib} taken={characters.map(({ id }) => id)} />
          </div>
          <Places where={where} />
        </div>
      )}
    </Loaded>
  );
}

function Listed({ id, name, problem }: Result<"characters/list">["characters"][number]): JSX.Element {
  const [isOpen, setOpen] = useState(false);
  if (problem) return <Notice tone="bad">{problem}</Notice>;
  return (
    <details onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary>
        <strong>
          <bdi>{name}</bdi>
        </strong>{" "}
        <small>{id}</small>
      </summary>
      {isOpen && (
        <div class="stack">
          <Stored id={id} />
          <div class="row">
            <ActionButton
              kind="danger"
              warning={t(
                `这会删除角色 ${name} 和它的角色卡，无法撤销。`,
                `This deletes ${name} and its card, and cannot be undone.`,
              )}
              run={() => act("characters/delete", { id })}
            >
              {t("删除", "Delete")}
            </ActionButton>
          </div>
        </div>
      )}
    </details>
  );
}

function Stored({ id }: { id: string }): JSX.Element {
  return <Loaded from={useRead("characters/show", { id }, false)}>{(shown) => <Outline {...shown} />}</Loaded>;
}

function Outline({ passages, examples, lore, notes }: Result<"characters/show">): JSX.Element {
  return (
    <div class="stack">
      {passages.map(({ title, text }) => (
        <div key={title}>
          <small>{PASSAGES[title] ?? title}</small>
          <p class="said memory-quote">{text}</p>
        </div>
      ))}
      <small>
        {t(
          `示例对话 ${examples} 段，世界书 ${lore.count} 条`,
          `Example dialogues: ${examples}. Lore entries: ${lore.count}`,
        )}
        {lore.count > 0 && (
          <bdi>
            {" "}
            ({lore.titles.join(", ")}
            {lore.count > lore.titles.length && ", …"})
          </bdi>
        )}
      </small>
      {notes.length > 0 && <Notice>{notes.join("\n")}</Notice>}
    </div>
  );
}

type Previewed = { card: Awaited<ReturnType<typeof uploadOf>>; shown: Result<"characters/preview"> };

function Import({ maxMib, taken }: { maxMib: number; taken: string[] }): JSX.Element {
  const [previewed, setPreviewed] = useState<Previewed | null>(null);
  const { isBusy, outcome, start } = useActing();
  async function preview(input: HTMLInputElement): Promise<void> {
    const [file] = input.files ?? [];
    input.value = "";
    setPreviewed(null);
    const card = await uploadOf(file, maxMib);
    setPreviewed({ card, shown: await act("characters/preview", card) });
  }
  function finish(name: string): void {
    setPreviewed(null);
    void start(async () =>
      t(`已导入 ${name}。请在“用在哪里”里选用它。`, `${name} is imported. Choose it under “Where”.`),
    );
  }
  return (
    <Card title={t("导入角色卡", "Import a card")}>
      <Field
        label={t("角色卡", "Card")}
        hint={t(
          `PNG、JSON 或 .charx，最大 ${maxMib} MiB。先预览，确认后才保存。`,
          `PNG, JSON or .charx, up to ${maxMib} MiB. Nothing is saved until you have seen what is kept.`,
        )}
      >
        <input type="file" disabled={isBusy} onChange={({ currentTarget }) => start(() => preview(currentTarget))} />
      </Field>
      {isBusy && <p aria-busy="true">{t("正在读取…", "Reading…")}</p>}
      {outcome && <Notice tone={outcome.tone}>{outcome.text}</Notice>}
      {previewed && <Preview {...previewed} taken={taken} onImported={finish} />}
    </Card>
  );
}

function Preview({
  card,
  shown,
  taken,
  onImported,
}: Previewed & { taken: string[]; onImported(name: string): void }): JSX.Element {
  const [id, setId] = useState(shown.id);
  const [isReplacing, setReplacing] = useState(false);
  async function keep({ name = "" }: Record<string, string>): Promise<void> {
    await act("characters/import", { ...card, id, isReplacing, name: name === shown.name ? undefined : name });
    onImported(name);
  }
  return (
    <>
      <h3>{t("会保留的内容", "What is kept")}</h3>
      <Outline {...shown} />
      <ActionForm submit={t("导入", "Import")} run={keep}>
        <Field label={t("名字", "Name")}>
          <input name="name" required maxLength={32} defaultValue={shown.name} />
        </Field>
        <Field
          label={t("代号", "Id")}
          hint={t("最多 40 个小写字母、数字、- 或 _。", "Up to 40 small letters, digits, - or _.")}
        >
          <input
            required
            maxLength={40}
            autocapitalize="none"
            value={id}
            onInput={(event) => setId(event.currentTarget.value)}
          />
        </Field>
        {taken.includes(id) && (
          <Tick
            label={t("替换已有的这个角色", "Replace the character with this id")}
            isOn={isReplacing}
            onChange={setReplacing}
          />
        )}
      </ActionForm>
    </>
  );
}

function Places({ where }: { where: string }): JSX.Element {
  const { connectors = [], chats = [] } = useRead("characters/places", {}).data ?? {};
  const places = new Map([
    ["", t("所有地方", "Everywhere")],
    [where, where || t("所有地方", "Everywhere")],
    ...connectors.map((id) => [id, t(`连接 ${id} 的所有对话`, `Every chat on ${id}`)] as const),
    ...chats.map(({ id, title }) => [id, title ? `${title} (${id})` : id] as const),
  ]);
  const go = (where: string): void => location.replace(linkTo("persona", { where }));
  return (
    <Card title={t("用在哪里", "Where")} aside={<ChatPicker label={t("另一个对话…", "Another chat…")} onPick={go} />}>
      <Field
        label={t("地方", "Place")}
        hint={t(
          "对话的选择优先于连接的，连接的优先于所有地方的。",
          "A chat's choice outranks its connector's, which outranks the one for everywhere.",
        )}
      >
        <select value={where} onChange={(event) => go(event.currentTarget.value)}>
          {[...places].map(([id, label]) => (
            <option key={id} value={id}>
              {label}
            </option>
          ))}
        </select>
      </Field>
      <Binding where={where} />
    </Card>
  );
}
