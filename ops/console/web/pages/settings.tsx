import type { JSX } from "preact";
import { useEffect, useState } from "preact/hooks";
import { useRead } from "../api.js";
import { t } from "../language.js";
import { Empty, Loaded } from "../parts/layout.js";
import type { Place } from "../place.js";
import { type Field, type Settings, useEdits } from "./settings/edits.js";
import { SettingsForm } from "./settings/form.js";
import { Offers } from "./settings/offers.js";
import { Fields, Fold, Section, Sought, spellings } from "./settings/section.js";

const MAX_FOUND = 8;

/** Every label, with the labels above it, and its key without the entries of lists. */
function indexOf(
  { fields }: Field,
  keys: string[] = [],
  labels: string[] = [],
): Record<"key" | "title" | "help", string>[] {
  return fields.flatMap((field) => {
    if (!field.label) return indexOf(field, keys, labels);
    const [key, title] = [
      [...keys, field.key],
      [...labels, field.label],
    ];
    return [{ key: key.join("."), title: title.join(" › "), help: field.help ?? "" }, ...indexOf(field, key, title)];
  });
}

function Search({ form, seek }: { form: Field; seek(key: string): void }): JSX.Element {
  const [text, setText] = useState("");
  const word = text.trim().toLowerCase();
  const matches = word ? indexOf(form).filter((it) => Object.values(it).join(" ").toLowerCase().includes(word)) : [];
  const found = [...new Map(matches.map((it) => [it.key, it])).values()].slice(0, MAX_FOUND);
  const label = t("查找设置", "Find a setting");
  return (
    <>
      <input
        type="search"
        aria-label={label}
        placeholder={label}
        onInput={({ currentTarget }) => setText(currentTarget.value)}
      />
      {word && found.length === 0 && <Empty>{t("没有找到。", "Nothing was found.")}</Empty>}
      {found.length > 0 && (
        <div class="row settings-found">
          {found.map(({ key, title }) => (
            <button key={key} type="button" onClick={() => seek(key)}>
              {title}
            </button>
          ))}
        </div>
      )}
    </>
  );
}

/** The field itself or, where its section is off, the nearest thing above it. */
function reveal(key: string): void {
  const isOnTheWay = ({ dataset }: HTMLElement): boolean =>
    spellings(dataset.key ?? "").some((it) => `${key}.`.startsWith(`${it}.`));
  const nearest = [...document.querySelectorAll<HTMLElement>("[data-key]")].findLast(isOnTheWay);
  nearest?.querySelector<HTMLElement>("summary, input, select, textarea")?.focus({ preventScroll: true });
  nearest?.scrollIntoView({ block: nearest instanceof HTMLDetailsElement ? "start" : "center" });
}

function AllSettings({ settings, linked }: { settings: Settings; linked: string }): JSX.Element {
  const edits = useEdits(settings);
  // Not in the address, since to change that would ask about unsaved edits.
  const [sought, setSought] = useState({ key: linked });
  useEffect(() => setSought({ key: linked }), [linked]);
  useEffect(() => void (sought.key && reveal(sought.key)), [sought]);
  const { fields } = settings.form;
  const general = fields.filter((field) => field.fields.length === 0);
  const title = (
    <>
      <strong>{t("常规", "General")}</strong>{" "}
      <small>{t("主人、试运行、提醒等。", "Owners, trial, reminders and more.")}</small>
    </>
  );
  return (
    <Sought.Provider value={sought.key}>
      <Search form={settings.form} seek={(key) => setSought({ key })} />
      <SettingsForm edits={edits}>
        <Fold title={title} at="" isOpen={general.some(({ key }) => key === sought.key) || undefined}>
          {() => <Fields fields={general} path={[]} edits={edits} />}
        </Fold>
        {fields.map(
          (field) =>
            field.fields.length > 0 && <Section key={field.key} field={field} path={[field.key]} edits={edits} />,
        )}
      </SettingsForm>
      <Offers {...settings} />
    </Sought.Provider>
  );
}

export function SettingsPage({ query }: Pick<Place, "query">): JSX.Element {
  // Not polled, since this read parses the whole file.
  const settings = useRead("settings/form", {}, false);
  return (
    <div class="stack settings">
      <Loaded from={settings}>{(data) => <AllSettings settings={data} linked={query.key ?? ""} />}</Loaded>
    </div>
  );
}
