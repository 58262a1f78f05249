import type { ComponentChildren, JSX } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import { useRead } from "../../api.js";
import { t } from "../../language.js";
import { kindOf } from "../../parts/names.js";
import { Paged } from "../../parts/paged.js";

const PAUSE_MS = 250;

/** Searches at a pause in typing. */
export function SearchBox({
  label,
  initial = "",
  onSearch,
}: {
  label: string;
  initial?: string;
  onSearch(words: string): void;
}): JSX.Element {
  const [words, setWords] = useState<string | null>(null);
  const box = useRef<HTMLInputElement>(null);
  // The address can drop a search under it, as when the page's own link is clicked.
  useEffect(() => {
    if (box.current && box.current !== document.activeElement) box.current.value = initial;
  }, [initial]);
  useEffect(() => {
    const timer = setTimeout(() => words === null || onSearch(words), PAUSE_MS);
    return () => clearTimeout(timer);
  }, [words]);
  return (
    <input
      ref={box}
      type="search"
      class="memory-search"
      maxLength={200}
      defaultValue={initial}
      placeholder={label}
      aria-label={label}
      onInput={(event) => setWords(event.currentTarget.value.trim())}
    />
  );
}

export function Tick({
  label,
  isOn,
  onChange,
}: {
  label: string;
  isOn: boolean;
  onChange(isOn: boolean): void;
}): JSX.Element {
  return (
    <label class="memory-tick">
      <input type="checkbox" checked={isOn} onChange={(event) => onChange(event.currentTarget.checked)} />
      {label}
    </label>
  );
}

interface PickerProps {
  label: string;
  onPick(id: string): void;
}

type Offer = (id: string, name: string | null | undefined, note: string) => JSX.Element;

/** A choice among too many for a menu. */
function Picker({
  label,
  onPick,
  children,
}: PickerProps & { children(q: string, offer: Offer): ComponentChildren }): JSX.Element {
  const [q, setQ] = useState<string | null>(null);
  const offer: Offer = (id, name, note) => (
    <button
      key={id}
      type="button"
      class="memory-choice"
      onClick={() => {
        setQ(null);
        onPick(id);
      }}
    >
      <bdi>{name}</bdi> <small>{note}</small>
    </button>
  );
  return (
    <>
      <button type="button" onClick={() => setQ("")}>
        {label}
      </button>
      {q !== null && (
        <dialog
          class="memory-picker stack"
          ref={(dialog) => void (dialog?.open || dialog?.showModal())}
          onClose={() => setQ(null)}
        >
          <SearchBox label={t("搜索名字或号码", "Search by name or number")} onSearch={setQ} />
          <div class="memory-choices">{children(q, offer)}</div>
          <button type="button" onClick={() => setQ(null)}>
            {t("取消", "Cancel")}
          </button>
        </dialog>
      )}
    </>
  );
}

/** `except` is a speaker whose person is not offered. */
export function PersonPicker({ except, ...props }: PickerProps & { except?: string }): JSX.Element {
  return (
    <Picker {...props}>
      {(q, offer) => (
        <Paged name="people/list" input={{ q }} empty={t("没有找到这个人。", "Nobody was found.")}>
          {(people) =>
            people.map(
              ({ speakers, names }) =>
                !speakers.includes(except ?? "") && offer(speakers[0] ?? "", names[0], speakers.join(" = ")),
            )
          }
        </Paged>
      )}
    </Picker>
  );
}

export function PlacePicker(props: PickerProps): JSX.Element {
  return (
    <Picker {...props}>
      {(q, offer) => (
        <Paged
          name="memory/places"
          input={{ q }}
          empty={t("没有找到留下过记忆的对话。", "No conversation with records was found.")}
        >
          {(places) => places.map(({ id, title }) => offer(id, title, `${kindOf(id)} · ${id}`))}
        </Paged>
      )}
    </Picker>
  );
}

/** Among all chats, whether or not they have records. */
export function ChatPicker(props: PickerProps): JSX.Element {
  return (
    <Picker {...props}>
      {(q, offer) => (
        <Paged name="conversations/list" input={{ q }} empty={t("没有这样的对话。", "No conversation matches.")}>
          {(chats) => chats.map(({ id, title }) => id !== "self" && offer(id, title, `${kindOf(id)} · ${id}`))}
        </Paged>
      )}
    </Picker>
  );
}

/** What a picker chose. A click lets go of it. */
export function Chosen({ name, onClear }: { name: string; onClear(): void }): JSX.Element {
  return (
    <button type="button" class="memory-chosen" title={t("取消这个选择", "Clear this choice")} onClick={onClear}>
      ✕ <bdi>{name}</bdi>
    </button>
  );
}

export function ChosenPlace({ conversation, onClear }: { conversation: string; onClear(): void }): JSX.Element {
  const { data } = useRead("memory/place", { conversation }, false);
  return <Chosen name={`${data?.title || conversation} · ${kindOf(conversation)}`} onClear={onClear} />;
}
